import re
import runpy
from pathlib import Path

import pytest

from coplay.study.study_file import load_study

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_study_file_reference_is_that_of_the_model():
    generator = runpy.run_path(ROOT / "docs" / "make_study_file_reference.py")
    assert generator["PAGE"].read_text() == generator["page"](), generator["__doc__"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_whole_studies_load(page, tmp_path):
    text = page.read_text()
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text()
    for study in re.findall(r"```yaml\n(extends: .*?)```", text, re.DOTALL):
        (tmp_path / "example.yaml").write_text(study)
        assert load_study(tmp_path / "example.yaml").conditions
