import csv

from grainscope.runtime.tables import aligned, write_csv


def test_names_stay_text_and_numbers_stay_numbers(tmp_path):
    write_csv([{"name": " =1+1.jpg", "mcc": -0.5}, {"name": "\u202egpj\udcff", "mcc": None}], tmp_path / "a.csv")
    rows = list(csv.reader((tmp_path / "a.csv").read_text("utf-8").splitlines()))
    assert rows == [["name", "mcc"], ["' =1+1.jpg", "-0.5"], ["[U+202E]gpj[U+DCFF]", ""]]


def test_labels_are_set_left_and_figures_right():
    assert aligned([("name", "n"), ("a", "100")], labels=1) == ["name    n", "a     100"]
