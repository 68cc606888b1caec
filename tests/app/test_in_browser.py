import json
import re
import shlex
import zipfile

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect
from support import DATA, answers, customers

import loadstone as ls
from loadstone.studies.recommend import example as ratings

SCALES = "visual =~ x1 + x2 + x3\ntextual =~ x4 + x5 + x6\nspeed =~ x7 + x8 + x9\n"


@pytest.fixture
def customer_file(tmp_path):
    customers()[0].write_csv(tmp_path / "customers.csv")
    return tmp_path / "customers.csv"


def summary(tab):
    return json.loads(tab.download("Findings").read_text())["summary"]


@pytest.mark.parametrize(
    ("study", "file", "options"),
    [
        ("segment", "wine.csv", {}),
        ("components", "usarrests.csv", {}),
        ("factors", "bfi.sav", {}),
        ("confirm", "holzinger.csv", {"model": SCALES, "group": "school"}),
        ("index", "usarrests.csv", {"lower_is_better": ["Murder", "Assault", "Rape"]}),
        ("distances", "usarrests.csv", {}),
        ("predict", "iris.csv", {"target": "Species"}),
        ("recommend", None, {}),
    ],
)
def test_every_study_gives_what_the_command_line_does(tab, command, tmp_path, study, file, options):
    path = tmp_path / (file or "ratings.csv")
    path.write_bytes((DATA / file).read_bytes() if file else ratings.table().head(3000).write_csv().encode())
    tab.upload(path)
    tab.ask(study)
    for name, value in options.items():
        for column in value if isinstance(value, list) else ():
            tab.page.locator(f"#{name}").get_by_label(column).check()
        if isinstance(value, str):
            field = tab.page.locator(f"#{name}")
            field.fill(value) if name == "model" else field.select_option(value)
    tab.run()
    report, rows, model = (tab.download(name) for name in ("Report .html", "Rows .csv", "Model"))
    tab.view("Explore rows")
    expect(tab.page.locator("#plot[aria-busy=false] canvas")).to_be_visible()
    expect(tab.page.locator("#rows h2")).to_have_text(f"{len(pl.read_csv(rows, infer_schema=False)):,} rows")

    tab.view("Reproduce")
    assert command(*shlex.split(tab.page.inner_text("#command"))[1:], "--out", "typed").exit_code == 0
    exec(tab.page.inner_text("#python"), {})
    for folder in (tmp_path / "typed", tmp_path / f"{path.stem}-{study}"):
        for name, downloaded in (("report.html", report), ("rows.csv", rows), ("model.loadstone", model)):
            assert (folder / name).read_bytes() == downloaded.read_bytes(), name


def test_corrected_guesses_reach_the_study_and_survive_a_reload(tab, customer_file):
    tab.upload(customer_file)
    expect(tab.page.get_by_label("Role of customer_id")).to_have_value("id")
    for role in ("Leave out", "ID", "Weight", "Analyse"):  # as the arrow keys pass through them
        tab.page.get_by_label("Role of age").select_option(role)
    tab.page.get_by_label("Role of income").select_option("Leave out")
    expect(tab.page.locator("tr", has_text="income").get_by_text("Left out: you excluded it")).to_be_visible()
    expect(tab.page.get_by_label("Role of customer_id")).to_have_value("id")
    tab.page.get_by_label("Type of visits").select_option("category")
    expect(tab.page.locator("tr", has_text="visits").first).to_contain_text("category")
    tab.page.get_by_label("Role of channel").select_option("Weight")
    expect(tab.page.locator("tr.refused")).to_contain_text("channel")
    tab.page.reload()
    expect(tab.page.get_by_label("Type of visits")).to_have_value("category")
    expect(tab.page.get_by_label("Role of channel")).to_have_value("used")
    tab.ask("segment")
    tab.page.get_by_label("Number of segments").fill("4")
    tab.page.reload()
    tab.run()
    assert summary(tab) == ls.segment(customer_file, exclude="income", categorical="visits", k=4).summary
    tab.view(re.compile("Columns$"))
    tab.page.get_by_label("Role of spend").select_option("Leave out")
    tab.view(re.compile("Result$"))
    expect(tab.page.get_by_text("The columns were changed")).to_be_visible()
    tab.press("Update")
    assert summary(tab)["columns_used"] == ["age", "visits", "channel"]


def test_a_bad_file_is_explained_and_another_can_follow(tab, tmp_path, customer_file):
    (tmp_path / "bad.xlsx").write_bytes(b"PK\x03\x04 not a workbook")
    tab.upload(tmp_path / "bad.xlsx")
    expect(tab.page.locator("main [role=alert]")).to_contain_text("bad.xlsx")
    with tab.page.expect_navigation():
        tab.page.get_by_label("Choose a file").set_input_files(customer_file)
    expect(tab.page.get_by_text("300 rows and 6 columns")).to_be_visible()


def test_an_error_stands_beside_its_field(tab, customer_file):
    tab.upload(customer_file)
    tab.ask("segment")
    tab.page.get_by_text("Rows", exact=True).click()
    tab.page.get_by_label("Only rows where").fill("agee > 3")
    tab.press("Run")
    expect(tab.page.locator("#where-error")).to_contain_text("agee")
    expect(tab.page.get_by_label("Only rows where")).to_be_focused()
    tab.page.get_by_label("Only rows where").fill("")
    tab.run()
    tab.page.get_by_label("Number of segments", exact=True).fill("999")
    tab.press("Update")
    expect(tab.page.locator("#k-error")).to_contain_text("999 is too many")
    expect(tab.report.locator("h1")).to_have_text("There are 3 distinct groups")


def test_a_run_shows_its_steps_and_can_be_cancelled(tab, tmp_path):
    answers(factors=5).to_csv(tmp_path / "survey.csv", index=False)
    tab.upload(tmp_path / "survey.csv")
    tab.ask("factors")
    tab.page.locator("summary", has_text="Factors").click()
    tab.page.get_by_label("Bootstrap").fill("2000000")
    tab.press("Run")
    expect(tab.page.locator(".progress [aria-current]")).to_have_text("Resampling for intervals")
    tab.page.reload()
    tab.press("Cancel")
    expect(tab.page.get_by_role("status")).to_have_text("The run was cancelled.")
    tab.page.locator("summary", has_text="Factors").click()
    tab.page.get_by_label("Bootstrap").fill("0")
    tab.run()
    tab.page.get_by_label("Rotation").select_option("varimax")
    tab.press("Update")
    tab.press("Number of factors: one fewer")
    expect(tab.report.locator("h1")).to_have_text("20 items measure 4 factors")
    assert summary(tab)["rotation"] == "varimax"


def test_a_click_cuts_the_tree(tab, customer_file):
    tab.upload(customer_file)
    tab.ask("segment")
    tab.run()
    tab.page.get_by_label("Method").select_option("ward")
    tab.press("Update")
    tab.view("Cut the tree")
    tab.page.locator("#tree[aria-busy=false]").wait_for()
    # The upright strokes are the merges. A cut between the fourth and fifth highest leaves five branches.
    strokes = tab.page.eval_on_selector_all(
        "#tree .mark-rule.layer_0_marks line", "all => all.map(l => l.getBoundingClientRect())"
    )
    merges = sorted(
        {round(box["x"], 2) for box in strokes if box["height"] > box["width"] and box["width"] < 3}, reverse=True
    )
    with tab.page.expect_navigation():
        tab.page.mouse.click(round((merges[3] + merges[4]) / 2), 400)
    expect(tab.page.get_by_text("cut into 5")).to_be_visible()
    assert summary(tab) == ls.segment(customer_file, method="ward", k=5).summary


def test_brushed_rows_are_listed_sorted_and_kept(tab, customer_file):
    tab.upload(customer_file)
    tab.ask("segment")
    tab.run()
    tab.view("Explore rows")
    page = tab.page
    expect(page.get_by_label("Across", exact=True).locator("option:checked")).to_contain_text("Map, PC1")
    page.get_by_label("Across", exact=True).select_option(label="age")
    page.get_by_label("Up", exact=True).select_option(label="spend")
    box = page.locator("#plot[aria-busy=false] canvas").bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 15)
    page.mouse.down()
    page.mouse.move(box["x"] + 330, box["y"] + 170, steps=4)
    page.mouse.up()
    ends = [float(page.locator(f"[name={axis}_{end}]").input_value()) for axis in "xy" for end in ("from", "to")]
    inside = customers()[0].filter(pl.col("age").is_between(*ends[:2]), pl.col("spend").is_between(*ends[2:]))
    assert 10 < len(inside) < 100
    expect(page.locator("#rows h2")).to_have_text(f"{len(inside)} of 300 rows")
    for order in ("ascending", "descending"):
        page.get_by_role("button", name="income").click()
        page.locator(f"[aria-sort={order}]").wait_for()
    page.reload()
    richest = inside.sort("income", descending=True)["customer_id"].to_list()
    expect(page.locator("#rows td:first-child")).to_have_text(richest[:50])
    assert pl.read_csv(tab.download("Download these rows"), infer_schema=False)["customer_id"].to_list() == richest


def text_in(path):
    if not zipfile.is_zipfile(path):
        return path.read_bytes().decode(errors="replace")
    with zipfile.ZipFile(path) as archive:
        return "".join(archive.read(name).decode(errors="replace") for name in archive.namelist())


@pytest.mark.parametrize("study", ["segment", "factors"])
def test_names_and_notes_reach_every_download_and_the_model(tab, tmp_path, study):
    frame = customers()[0] if study == "segment" else pl.from_pandas(answers())
    frame.write_csv(tmp_path / "now.csv")
    frame.tail(40).write_csv(tmp_path / "later.csv")
    tab.upload(tmp_path / "now.csv")
    tab.ask(study)
    tab.run()
    tab.view("Names and actions")
    tab.page.locator("#name-2").fill("Crème, de la crème")
    tab.page.locator("#note-2").fill("Ring them, twice")
    tab.page.reload()
    expect(tab.page.get_by_role("status")).to_have_text("Saved")
    tab.page.locator("#name-1").fill("Typed last")
    noun = "segments" if study == "segment" else "factors"
    tab.press(f"Number of {noun}: one more")
    tab.press(f"Number of {noun}: one fewer")
    expect(tab.page.locator("#name-2")).to_have_value("Crème, de la crème")
    tab.page.go_back()
    tab.page.go_back()
    expect(tab.page.locator("#name-1")).to_have_value("Typed last")
    files = {name: tab.download(name) for name in ("Report .html", "Word", "Excel", "Rows .csv", "Model", "Findings")}
    for name, path in files.items():
        assert "Crème, de la crème" in text_in(path), name
        assert "Ring them, twice" in text_in(path), name

    tab.page.get_by_role("link", name="loadstone", exact=True).click()
    tab.page.get_by_role("link", name="Have a saved model?").click()
    tab.page.locator("#model").set_input_files(tmp_path / "later.csv")
    tab.page.locator("#file").set_input_files(tmp_path / "later.csv")
    expect(tab.page.locator("output")).to_have_text(["later.csv"] * 2)
    tab.press("Score the rows")
    expect(tab.page.locator("#model-error")).to_contain_text("later.csv is damaged, or is not a loadstone model")
    tab.page.locator("#model").set_input_files(files["Model"])
    expect(tab.page.locator("#model-name")).to_have_text(files["Model"].name)
    tab.press("Score the rows")
    expect(tab.report.get_by_text("Ring them, twice")).to_be_visible()
    scored, before = pl.read_csv(tab.download("Rows .csv")), pl.read_csv(files["Rows .csv"]).tail(40)
    note = "segment_note" if study == "segment" else "highest_factor_note"
    assert scored[note].to_list() == before[note].to_list()


def test_two_tabs_run_different_studies_at_once(new_tab, tmp_path):
    first, second = new_tab(), new_tab()
    first.upload(DATA / "bfi.csv")
    second.page.goto(first.page.url)
    first.ask("factors")
    second.ask("segment")
    for tab in (first, second):
        tab.page.get_by_role("button", name="Run", exact=True).click(no_wait_after=True)
    for tab, study in ((first, ls.factors), (second, ls.segment)):
        tab.wait_for_report()
        saved = study(DATA / "bfi.csv").save(tmp_path / study.__name__)
        assert tab.download("Findings").read_bytes() == (saved / "findings.json").read_bytes()


def test_an_example_runs_by_keyboard_alone(tab):
    def go(text):
        for _ in range(40):
            tab.page.keyboard.press("Tab")
            if tab.page.evaluate("document.activeElement.innerText").startswith(text):
                with tab.page.expect_navigation():
                    return tab.page.keyboard.press("Enter")
        raise AssertionError(f"{text} cannot be reached")

    for text in ("Confirm", "Choose a question", "Run"):
        go(text)
    expect(tab.report.locator("h1")).to_have_text(ls.confirm(example=True).findings.headline)
    assert tab.page.evaluate("document.documentElement.scrollWidth") <= 1280


def test_users_text_stays_text(tab, tmp_path):
    nasty = "<img src=x onerror=alert(1)>'\"]).{{7*7}}</script>"
    frame = customers()[0].rename({"age": nasty, "spend": "^s.*$"})
    frame = frame.with_columns(channel=pl.Series(np.resize([nasty, "=1+1", "constructor"], 300)))
    frame.write_csv(tmp_path / "<b onclick=x>.csv")
    tab.upload(tmp_path / "<b onclick=x>.csv")
    expect(tab.page.get_by_role("rowheader", name=nasty)).to_be_visible()
    for control in ("Across", "Colour"):
        tab.page.get_by_label(control, exact=True).select_option(label="channel")
        tab.page.locator("#plot[aria-busy=false]").wait_for()
    tab.ask("segment")
    tab.run()
    tab.view("Names and actions")
    tab.page.locator("#name-1").fill(nasty)
    tab.view("Explore rows")
    expect(tab.page.locator("#plot[aria-busy=false] canvas")).to_be_visible()
    expect(tab.page.locator("#rows")).to_contain_text(re.compile(re.escape(nasty)))


def test_typing_survives_an_older_tab_a_repeated_name_and_closing(new_tab, customer_file):
    newer, older = new_tab(), new_tab()
    newer.upload(customer_file)
    newer.ask("segment")
    newer.run()
    newer.view("Names and actions")
    older.page.goto(newer.page.url)
    newer.page.locator("#name-1").fill("Loyal")
    expect(newer.page.get_by_role("status")).to_have_text("Saved")
    older.page.locator("#name-2").fill("Loyal")
    expect(older.page.locator("#name-2-error")).to_contain_text("already called")
    older.page.locator("#note-3").fill("Ring\nWrite")
    older.page.goto("about:blank")
    for _ in range(100):  # nothing says when a closed tab's last request has arrived
        newer.page.reload()
        if newer.page.locator("#note-3").input_value():
            break
    assert newer.page.locator("#name-1").input_value() == "Loyal"
    assert newer.page.locator("#note-3").input_value() == "Ring\nWrite"
