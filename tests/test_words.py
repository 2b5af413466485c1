"""How every command reads its options."""

import pytest
from conftest import ferry


@pytest.mark.parametrize(
    ("line", "given", "meant"),
    [
        ("devices --js", "--js", "--json"),
        ("devices --dev cpu", "--dev", "--device"),
        ("blur in.png --alpha keep --size 3 -o out.png", "--alpha", "--alpha-channel"),
        ("scan in.npy -o out.npy --ax=0", "--ax", "--axis"),
        ("count -1 in.npy --ax -1", "--ax", "--axis"),
    ],
)
def test_an_abbreviation_is_refused(line, given, meant):
    ferry(*line.split(), status=2, says=[f"no option {given};", f"{meant}?"])


@pytest.mark.parametrize("words", ["--type f32", "--type=f32"])
def test_a_value_may_follow_a_space_or_an_equals_sign(words):
    ferry("convert", "-", *words.split(), "--format", "csv", "-o", "-", input=b"1\n")
