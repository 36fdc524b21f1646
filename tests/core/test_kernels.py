import subprocess
import sys

SYMBOL = """
from biquarry import kit
double = kit.inline(lambda x: 2 * x)
assert double(2) == 4
print(double.overloads[double.signatures[0]].fndesc.mangled_name)
"""


def test_two_processes_never_give_their_compiled_functions_one_name():
    first, second = (subprocess.check_output([sys.executable, "-c", SYMBOL]) for _ in range(2))
    assert first != second
