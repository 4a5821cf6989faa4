// Operation in rma.py.
#pragma once

enum Operation { PUT, PUT_NBI, GET, GET_NBI };
