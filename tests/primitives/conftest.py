from .rma import check_transfer

__all__ = ["check_transfer"]
