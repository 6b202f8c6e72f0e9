import re
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coplay.display import fonts
from coplay.display.form_sheet import FormSheet
from coplay.errors import UserError
from coplay.settings import SHIPPED
from coplay.study import located_yaml
from coplay.study.condition import Condition
from coplay.study.forms import MAX_ANSWER_CHARACTERS, Form, Item
from coplay.study.presentation import Presentation, Texts
from coplay.study.study_file import load_study
from coplay.tasks.reach import Reach

TYPEFACE = fonts.find_typeface(None)
SCALE = Item(id="scale", text="How much?", points=11)
CHOICE = Item(id="choice", text="Which?", kind="choice", choices=("ναι", "όχι"))
TEXT = Item(id="text", text="Why?", kind="text")


def sheet_of(*items, text=""):
    return FormSheet(Form(title="", text=text, items=items), Texts(), TYPEFACE)


def press(sheet, keys):
    for key in keys.split():
        sheet.press(key, repeated=False)
    return sheet.questionnaire


@pytest.mark.parametrize(
    ("keys", "answer"),
    [
        *(("", None), ("4", "4"), ("[4]", "4"), ("4 4", "4"), ("0", "10"), ("0 right", "11")),
        *(("right", "1"), ("left", "11"), ("1 left", "1"), ("4 backspace", None), ("x", None)),
    ],
)
def test_a_scale_by_keyboard(keys, answer):
    questionnaire = press(sheet_of(SCALE), f"{keys} return")
    assert questionnaire.done
    assert questionnaire.answers == {"scale": answer}


def test_going_back_keeps_the_answers_and_lets_them_be_changed():
    sheet = sheet_of(SCALE, CHOICE, TEXT, text="Hello")
    questionnaire = press(sheet, "escape 2 return 3 return down down 9 return escape escape 5")
    assert not questionnaire.done
    assert questionnaire.answers == {"scale": "5", "choice": "όχι", "text": None}


def test_choosing_an_option_again_takes_it_back():
    questionnaire = sheet_of(CHOICE).questionnaire
    questionnaire.toggle(0)
    assert questionnaire.answers == {"choice": "ναι"}
    questionnaire.toggle(0)
    assert questionnaire.answers == {"choice": None}


def test_holding_enter_skips_no_question():
    sheet = sheet_of(SCALE, CHOICE)
    for repeated in (False, True, True):
        sheet.press("return", repeated)
    assert (sheet.questionnaire.page, sheet.questionnaire.done) == (CHOICE, False)


def test_free_text_is_kept_as_typed_up_to_the_limit():
    sheet = sheet_of(TEXT)
    sheet.write("  ")
    assert sheet.questionnaire.answers == {"text": None}
    sheet.write("=Καλά 好!")
    assert press(sheet, "backspace 3 left").answers == {"text": "  =Καλά 好"}
    sheet.write("a" * MAX_ANSWER_CHARACTERS)
    assert len(sheet.questionnaire.answer) == MAX_ANSWER_CHARACTERS


def test_enter_belongs_to_an_input_method_while_it_composes():
    sheet = sheet_of(TEXT)
    sheet.compose("hao")
    assert not press(sheet, "return").done
    sheet.write("好")
    assert press(sheet, "return").done
    assert sheet.questionnaire.answers == {"text": "好"}


def test_long_instructions_go_on_over_pages_and_lose_no_word():
    text = "\n\n".join(" ".join(f"λέξη{n}" for n in range(count)) for count in (30, 450, 40))
    pages = sheet_of(text=text).questionnaire.pages
    assert len(pages) > 2
    assert " ".join(line for page in pages for line in page).split() == text.split()


def test_a_form_with_only_a_title_is_one_page():
    assert press(sheet_of(), "return").done


@settings(derandomize=True, deadline=None)
@given(st.text("abW αώ好\n", max_size=200), st.floats(2, 30))
def test_wrapped_lines_fit_and_keep_every_letter(text, room_em):
    lines = fonts.wrap(TYPEFACE.regular, text, room_em)
    assert "".join("".join(lines).split()) == "".join(text.split())
    assert all(fonts.width_em(TYPEFACE.regular, line) <= 1.05 * room_em for line in lines)


def test_the_shipped_forms_claim_no_validation_and_give_no_learning_away():
    tree = located_yaml.read(SHIPPED / "forms.yaml")
    forms = {name: Form(**form) for name, form in tree.items()}
    assert not any(form.validated for form in forms.values())
    assert not re.search("learn|train|agent", str(tree), re.IGNORECASE)
    for name in ("gaming-experience", "sense-of-control", "fluency"):
        assert {item.reversed for item in forms[name].items} == {True, False}
    for name in ("reach-instructions", "maze-instructions"):
        assert len(sheet_of(text=forms[name].text).questionnaire.pages) == 1
    fonts.require_legible(Condition(task=Reach(), forms=forms))


def test_the_manual_names_every_text_and_its_examples_load(tmp_path):
    docs = Path(__file__).parents[2] / "docs"
    manual, reference = ((docs / page).read_text() for page in ("window.md", "study-file.md"))
    named = set(re.findall(r"\w+", " ".join(re.findall(r"`([\w.]+)`", reference))))
    assert {*Texts.model_fields, *Presentation.model_fields} <= named
    examples = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    (tmp_path / "study.yaml").write_text("".join(["task: {kind: reach}\n", *examples]))
    (condition,) = load_study(tmp_path / "study.yaml").conditions.values()
    fonts.require_legible(condition)
    assert (condition.display.texts.win, len(condition.forms)) == ("Νίκη", 4)


def test_a_font_is_found_by_its_file_or_its_family():
    serif = TYPEFACE.regular.with_name("DejaVuSerif.ttf")
    assert fonts.find_typeface(str(serif)).regular == serif
    if not shutil.which("fc-list"):
        pytest.skip("fontconfig is not installed")
    regular, bold = fonts.find_typeface("dejavu serif")
    assert (regular.name, bold.name) == ("DejaVuSerif.ttf", "DejaVuSerif-Bold.ttf")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"display": {"texts": {"win": "Νίκη 胜利"}}}, "cannot show 利 胜. Name one"),
        ({"forms": {"f": {"title": "", "items": [{"id": "a", "text": "好"}]}}}, "cannot show 好"),
        ({"display": {"font": "No Such: Font"}}, "no font called 'No Such: Font'"),
        ({"display": {"font": __file__}}, "cannot read"),
    ],
)
def test_words_that_would_be_empty_boxes_are_refused(settings, message):
    with pytest.raises(UserError, match=message):
        fonts.require_legible(Condition(task=Reach(), **settings))
