"""Writes the compiler's list at the end of the page "Writing a learner"."""

from pathlib import Path

from mmab_env.compiled.listed import ENTRIES, OPERANDS

PAGE = Path(__file__).with_name("writing-learners.md")
MARK = "<!-- The rest of this page is written by `python docs/compiled_list.py`. -->\n"


def current_page():
    lines = ["", "| Word | What it stands for |", "|---|---|"]
    lines += [f"| `{word}` | {meaning} |" for word, (meaning, _) in OPERANDS.items() if meaning]
    for section, rows in ENTRIES.items():
        lines += ["", f"### {section}", "", "```text", *rows, "```"]
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
