"""Random programs give the same result fused as one step at a time, and each step agrees with NumPy.

FRIT_TEST_SEEDS=5000 or FRIT_TEST_SEEDS=5000:9000 runs other seeds.
"""

import os

import pytest
from graph_generator import Generator
from graph_program import Program, Value

SEEDS = range(*map(int, os.environ.get("FRIT_TEST_SEEDS", "224").split(":")))


def generate(seed, variant):
    generator = Generator(seed, variant)
    try:
        return generator.program()
    except Exception as error:
        step = Value("result", generator.steps.attempt, None, None, False)
        script = Program([*generator.steps.values.values(), step], [step]).script()
        error.add_note(f"Variant {variant} failed before any fusion, at the last step of:\n\n{script}")
        raise


@pytest.mark.parametrize("seed", SEEDS)
def test_fused_equals_stepwise(seed):
    programs = [generate(seed, variant) for variant in range(3)]
    for variant, program in enumerate(programs):
        if failure := program.failure():
            smallest = program.shrink()
            history = "It may depend on a plan cached by an earlier variant.\n" * bool(variant)
            report = f"Variant {variant}: {smallest.failure() or failure}\n{history}\n{smallest.script()}"
            pytest.fail(report, pytrace=False)


@pytest.mark.once
def test_the_printed_script_runs():
    scope = {}
    program = Generator(0, 0).program()
    exec(program.script().replace("assert_array_equal", "assert_allclose"), scope)
    assert len(scope["program"](scope["at_once"])) == len(program.outputs + program.held)
