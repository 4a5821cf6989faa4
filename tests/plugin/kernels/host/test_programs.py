import pytest

from pytest_rocshmem import HostCodeError, MisuseError


def test_a_program_starts_afresh_and_leaks_nothing(kernels, pe, capfd):
    """It leaks more teams and more of the heap than there are."""
    program = kernels.load("program.cpp")
    for value in range(100):
        assert program.main("-v", value) == 0
        said = capfd.readouterr().out
        assert said == f"constructed\nPE {pe.rank} received {value + 11}\ndestroyed\n"
    assert program.launches == 11


def test_a_program_gives_its_status_or_its_exception(kernels):
    program = kernels.compile("int main(int count, char**) { if (count > 1) exit(4); return 3; }")
    assert (program.main(), program.main("now")) == (3, 4)
    with pytest.raises(HostCodeError, match="main threw std::invalid_argument: stoi"):
        kernels.load("program.cpp").main("-v", "many")


@pytest.mark.pes(4)
def test_a_program_starts_rocshmem_on_ranks_of_its_choice(kernels, pe, symmetric):
    program = kernels.load("halves.cpp")
    if pe.backend != "cpu":
        with pytest.raises(HostCodeError, match="Only a whole program on the cpu backend"):
            program.main("both")
        return
    for variant in ("both", "alone", "unfinished", "both"):
        assert program.main(variant) == 0
    assert symmetric.array([pe.rank]).on(pe.next) == pe.next
    with pytest.raises(MisuseError, match="asymmetric allocation"):
        program.main("asymmetric")
    with pytest.raises(MisuseError, match="left memory in their heaps"):
        symmetric.zeros(1)
