"""Reading and writing tables, against NumPy and Python's csv module."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
from conftest import check_refused, ferry, read, same

CLEAN = np.array([[1.5, -2, 1234.25], [4, 5e-3, 6]])
BODY = "1.5,-2,1234.25\n4,5e-3,6\n"
GERMAN = "1,5;-2;1234,25\n4;5e-3;6\n"

SAVED_AS = {
    "plain": BODY,
    "no last ending": BODY[:-1],
    "CR LF": BODY.replace("\n", "\r\n"),
    "CR": BODY.replace("\n", "\r"),
    "CR CR LF": BODY.replace("\n", "\r\r\n"),
    "Ctrl-Z": BODY + "\x1a",
    "tabs": BODY.replace(",", "\t"),
    "bars": BODY.replace(",", " | "),
    "spaces": "# three columns, as aligned text\n# a b c\n 1.5   -2  1234.25\n   4 5e-3  6 \n",
    "space after commas": BODY.replace(",", ", "),
    "semicolons": BODY.replace(",", ";"),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas in quotes": '"1,5",-2,"1234,25"\n4,"5e-3",6\n',
    "quotes": '"1.5"," -2 ","1234.25"\n"4","5e-3","+6"\n',
    "thousands": BODY.replace("1234.25", '"1,234.25"'),
    "German thousands": GERMAN.replace("1234", "1.234"),
    "French thousands": GERMAN.replace("1234", "1\u202f234"),
    "Swiss thousands": BODY.replace("1234", "1'234"),
    "minus signs": BODY.replace("-2", "\u22122\u00a0"),
    "header": "a,b,c\n" + BODY,
    "header with delimiters": '"a, b";c, d, e;"f;\n""g"""\n' + GERMAN,
    "header like a BMP": "BMI,body mass index,third\n" + BODY,
    "header like a PNM": "P1\tP2\tP3\n" + BODY.replace(",", "\t"),
    "titles": 'Run 7, on the 5" bench\n2024\nExported,2024\n\na,b,c\n' + BODY,
    "padded title": "Results;;\n;;\n" + GERMAN,
    "date for a title": "2024-05-01\n" + BODY,
    "blank rows": "\n \n" + BODY.replace("\n", '\n,,\n\n""\n'),
    "empty columns": ",a,b,,c,\n,1.5,-2,,1234.25,\n,4,5e-3,,6\n",
    "comments": "# 1,2,3\n" + BODY.replace("\n", "\n# 7,8,9\n"),
    "empty comments": "# first\n# \n" + BODY.replace("\n", "\n#\n"),
    "quotes in a title": '"Big" run\r\na,b,c\r\n' + BODY.replace("4,", '"4",'),
    "quotes in comments": '# a,"b\n' + BODY.replace("\n", '\n# c"\n', 1),
    "Excel's sep": "sep=:\n" + BODY.replace(",", ":"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_each_way_of_saving_gives_the_clean_result(way):
    same(read(SAVED_AS[way].encode()), CLEAN)


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("header", ["", "Größe;à;温度\r\n"])
def test_encodings(header, encoding, mark):
    same(read((mark + header + GERMAN).encode(encoding)), CLEAN)


def test_other_encodings():
    same(read(("Größe;b;c\n" + GERMAN.replace("1234", "1\xa0234")).encode("cp1252")), CLEAN)
    same(read(BODY.encode("utf-32")), CLEAN)


@pytest.mark.parametrize("seed", range(40))
def test_random_tables_in_random_dialects(seed):
    generator = np.random.default_rng(seed)

    def either(*choices):
        return choices[generator.integers(len(choices))]

    shape = (either(1, 2, 30, 1500), generator.integers(2, 7))
    values = (generator.normal(size=shape) * 10.0 ** generator.integers(-1, 7, shape)).round(2)
    delimiter, mark, grouping = either(*",;\t"), either(*".,"), either("", ",")
    marks = str.maketrans(".,", ".," if mark == "." else ",.")
    text = io.StringIO()
    quoting = either(csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
    writer = csv.writer(
        text, delimiter=delimiter, quoting=quoting, lineterminator=either("\n", "\r\n")
    )
    writer.writerows(either([], [["A title, and; more"], []]))
    writer.writerows(either([], [[f"column {i}" for i in range(shape[1])]]))
    writer.writerows([f"{x:{grouping}.2f}".translate(marks) for x in row] for row in values)
    same(read(text.getvalue().encode(either("utf-8", "utf-8-sig", "utf-16"))), values)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("7", "", [7.0]),
        ("Bench A, left\n1,2,3\n", "", [[1.0, 2, 3]]),
        ('Report\nRun 5\n""\nx\n7\n', "", [7.0]),
        ("Sensor 1, left\n1.5\n\n2\n", "", [1.5, 2]),
        ('x\n"1,5"\n2\n', "", [1.5, 2]),
        ("x;\n1,5;\n2,5;\n", "", [1.5, 2.5]),
        ("1,5\n2,25\n", "", [[1.0, 5], [2, 25]]),
        ("1,5\n2,25\n", "--decimal comma", [1.5, 2.25]),
        ("x\n1,5\n2\n", "--delimiter none", [1.5, 2]),
        ("x\n1,5\n2,25\n", "--delimiter ,", [[1.0, 5], [2, 25]]),
        ("100 200\n300 400\n", "--decimal comma", [[100.0, 200], [300, 400]]),
        ("1.234,5.678\n", "", [[1.234, 5.678]]),
        ("1,234;5,678\n", "", [[1.234, 5.678]]),
        ("1.234;5\n", "--decimal point", [[1.234, 5]]),
        ("1.234;5\n", "--decimal comma", [[1234.0, 5]]),
        ("1.234;5\n" * 2000 + "1;2,5\n", "", [[1234, 5]] * 2000 + [[1, 2.5]]),
        ("id,2020\n1,2\n", "--skip-rows 1", [[1.0, 2]]),
        ("NaN,-Infinity,.5,5.,1E+2,-0\n", "", [[np.nan, -np.inf, 0.5, 5, 100, -0.0]]),
        (" (1+2j), (-0.5-1e3j),3j,4,1-2i\n", "", [[1 + 2j, -0.5 - 1e3j, 3j, 4, 1 - 2j]]),
        (" (1e0+-2e0j)\n", "", [1 - 2j]),
        ("9007199254740993,-1\n", "", np.array([[2**53 + 1, -1]], np.int64)),
        ("18446744073709551615\n", "", np.array([2**64 - 1], np.uint64)),
        ("9.007199254740993e15\n", "--type i64", np.array([2**53 + 1], np.int64)),
        ("1.00000005960464477540\n", "--type f32", np.array([1 + 2**-23], np.float32)),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_columns_marks_and_types(text, options, expected):
    same(read(text.encode(), *options.split()), np.array(expected))


def test_a_name_settles_what_content_cannot():
    same(read(b"x\n1,5\n2,5\n", name="in.tsv"), np.array([1.5, 2.5]))
    same(read(b"P2\n1\n1\n9\n9\n", name="in.csv"), np.array([1.0, 1, 9, 9]))


def test_what_is_passed_over_or_doubted_is_said():
    read(SAVED_AS["titles"].encode(), says=["start in row 6, after 3 title rows and a header"])
    same(read(b",a\n0,5\n", says=["column 1 has no name"]), np.array([[0.0, 5]]))
    read(b'"a" "b"\n"1" 5 6\n"2" 7 8\n', says=["column 1 may be an index"])
    read(b"0,1\n1.5,2.0\n", says=["row 1 counts from 0", "--skip-rows 1"])
    assert not ferry("convert", "-", "-o", "out.npy", input=SAVED_AS["header"].encode()).stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\r\n\r\n1,2\r\n3,x\r\n", 'row 4, column 2 (b): "x" is not a number'),
        ('"a\nb",c\n1,2\n3,4%\n', 'row 3, column 2 (c): "4%" is not'),
        ("n,kind\n1,oak\n2,ash\n", 'row 2, column 2 (kind): "oak"'),
        ("a;b\nx;1,5\ny;2,5\n", 'row 2, column 1 (a): "x"'),
        (
            "1,2x\n3,4\n",
            'row 1, column 2: "2x" is not a number; if that row is a title or a header',
        ),
        ("1.5.1\n3\n", 'row 1, column 1: "1.5.1"'),
        ("x\nabout 1.5\n3\n", 'row 2, column 1 (x): "about 1.5"'),
        ("x\n\uff11\n3\n", "row 2, column 1 (x)"),
        ('x\n""\n3\n', "row 2, column 1 (x): the cell is empty"),
        ('3\n""\n4\n', "row 2, column 1: the cell is empty"),
        ("a,b\n-,-\n1,2\n", "--skip-rows 2"),
        ("N/A\n3\n", 'row 1, column 1: "N/A"'),
        ("a,b\n#N/A,#DIV/0!\n3,4\n", 'row 2, column 1 (a): "#N/A"'),
        ("a,b\n$1,$2\n", 'row 2, column 1 (a): "$1"'),
        ("id,2020\n1,2\n", "--skip-rows 1"),
        ("1,2\n(3),4\n", 'row 2, column 1: "(3)"'),
        ("1,2\n3--4j,4\n", 'row 2, column 1: "3--4j"'),
        ("1,2\n0x10,4\n", 'row 2, column 1: "0x10"'),
        ("1,2\na,b\n3,4\n", 'row 2, column 1: "a"'),
        ("1,2\n3,4\nTotal,6\n", 'row 3, column 1: "Total"'),
        ("1,,3\n4,5,6\n", "row 1, column 2: the cell is empty"),
        ("a,b,c\n1,,3\n", "row 2, column 2 (b): the cell is empty"),
        ("1;2;3\n4;5\n", "row 2, column 3: the row ends before"),
        ("1;2\n3;4\n5;6;7\n", 'row 3, column 3: "7" is in a column that row 1 does not have'),
        ("1;2;3\n4;5\n6;7\n", "row 1, column 3"),
        ('1,2\n3,"4', "row 2, column 2: a quote opens here"),
        ('"Title\n1,2\n', "row 1, column 1: a quote opens here"),
        ('"Big" run\r\na,b\r\n1,2\r\n3,x\r\n', "row 4, column 2 (b)"),
        ("1,2,3\n4;5;6\n7;8;9\n", 'row 1, column 1: "1,2,3" is not a number'),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "row 2, column 3: row 1 has no name for this column"),
        ("1,2\n3,1e999\n", 'row 2, column 2: "1e999" does not fit f64'),
        ("1.5;2\n3;4,5\n", '"4,5" needs a decimal comma, and "1.5" in row 1, column 1'),
        ("1;2\n3;1.234\n", 'row 2, column 2: "1.234" is ambiguous'),
        ("1\t1,234\n", 'row 1, column 2: "1,234" is ambiguous'),
        ("1,234;1.234\n", "ambiguous"),
        ("x\n1,5\n2,25\n", "row 2, column 1: it is ambiguous"),
        ("1,05\n2,25\n", "--delimiter none"),
        ("1,5\n2\n3,5\n", "row 2, column 2: the rows differ in length"),
        ("1\n2\x1b[2J\udcff\n", '"2?[2J?" is not'),
        ("1\n" + "9" * 2000, "at most 1200 characters"),
        ("a,b\n", "has no numbers"),
        ("\n\n", "it is blank"),
        ("1,2\n" * 2000 + "\0", "NUL in line 2001"),
        ("\udcff\udcfe1\0,", "UTF-16LE, and is truncated"),
    ],
    ids=lambda value: value[:20].replace("\0", ""),
)
def test_bad_tables_get_the_place_and_the_cause(text, message):
    check_refused(text.encode(errors="surrogateescape"), message)


def test_an_option_is_held_against_the_cells():
    read(b"1.5,2\n", "--decimal", "comma", status=1, says=["not a number with a decimal comma"])
    read(b"1,256\n2,3", "--type", "u8", status=1, says=['row 1, column 2: "256" does not fit u8'])


def test_the_limit_on_columns():
    check_refused(b"1" + b"," * 2**24 + b"\n", "over 2^24 columns")


@pytest.mark.parametrize("dtype", ["i1", "u2", "i8", "u8", "f2", "f4", "f8", "c8", "c16"])
def test_written_numbers_read_back_exactly(dtype):
    values = np.frombuffer(np.random.default_rng(0).bytes(9600), dtype).reshape(-1, 3)
    values = values[~np.isnan(values).any(axis=1)]
    np.save("in.npy", values)
    ferry("convert", "in.npy", "-o", "out.tsv")
    same(np.loadtxt("out.tsv", dtype, delimiter="\t"), values)
    same(read(Path("out.tsv").read_bytes(), "--type", values.dtype.name), values)


@pytest.mark.parametrize("shape", [(0,), (0, 1), (0, 3), (2, 0), (0, 0)])
def test_an_array_without_elements_reads_back(shape):
    np.save("in.npy", np.empty(shape, np.int32))
    ferry("convert", "in.npy", "-o", "out.csv")
    text = Path("out.csv").read_bytes()
    assert text.decode() == f"# empty {'x'.join(map(str, shape))}\n"
    same(read(text), np.empty(shape))
    same(read(text.replace(b"\n", b"\r\n"), "--type", "i32"), np.empty(shape, np.int32))


def test_only_its_whole_comment_makes_a_table_empty():
    check_refused(b"", "is empty")
    for text in ["\n", "# empty ", "# empty 3", "# empty 0x2x2", "# empty 0 rows"]:
        check_refused(text.encode(), "has no numbers")
    same(read(b"# empty 0\n1\n2\n"), np.array([1.0, 2.0]))


def test_numbers_are_written_as_python_does():
    values = [0.1, -2.5e-5, 1e-4, 1e16, 123456789012345.6, 1 / 3, 5e-324, 1.7976931348623157e308]
    values += [2.0**power for power in range(-1074, 1024) if not 0 <= power < 54]
    np.save("in.npy", [*values, 1e15, -0.0, np.inf, np.nan])
    text = ferry("convert", "in.npy", "-o", "-", "--format", "csv").stdout.decode()
    assert text.split("\n") == [*map(repr, values), str(10**15), "-0", "inf", "nan", ""]


@pytest.mark.parametrize(("name", "delimiter"), [("out.csv", ","), ("out.tsv", "\t")])
def test_a_header_stays_text(name, delimiter):
    guarded = ["=1+A2", "+x", "-x", "@SUM(A1)", "=a,b", "1/2", "2024-05", "TRUE", "Jan-24", "SEPT2"]
    plain = ["Größe", "voilà", 'a,"b"', "x;=y", "two\nlines", "2theta", "May", "mark 2"]
    with Path("in.csv").open("w", encoding="utf-16", newline="") as file:
        csv.writer(file, delimiter=";").writerows([[*guarded, *plain, " \t=A1"], range(19)])
    ferry("convert", "in.csv", "-o", name)
    once = Path(name).read_bytes()
    header, row = csv.reader(io.StringIO(once.decode("utf-8-sig")), delimiter=delimiter)
    assert header == [*("'" + each for each in guarded), *plain, "'=A1"]
    assert row == [str(i) for i in range(19)]
    assert once.startswith(b"\xef\xbb\xbf")
    ferry("convert", name, "-o", name)
    assert Path(name).read_bytes() == once
