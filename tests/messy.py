"""Seeded documents as people type them. Each entry's lines are known, so a test needs no parser to find them."""

ENTRIES = [
    "- [guideline] **Rule {n}** — Keep {n} short. (2026-01-0{day})\n  <!-- ref:0 | last:none | id:rule-{n} -->",
    "- [pitfall] **Trap {n}** — Café {n} bites. (2026-02-0{day})\n<!-- ref:2 | last:none | id:trap-{n} | own:yes -->",
    "- Typed rule {n} has no comment at all",
    "* Starred rule {n} wraps\nonto a line with no indent",
    "-\tTabbed rule {n}  ",
    "+ **Nested {n}**: has parts\n  - one of {n}\n    - deeper\n  - two",
    "- **Same title** — but number {n} differs",
    "- **Twin**\n  Why: reason {n}",
    "- **Fenced {n}** runs:\n  ```sh\n  ## Conventions\n  - no entry {n}\n\n  ```\n  <!-- ref:0 | id:fenced-{n} -->",
    "- **Sloppy fence {n}**\n  ```\n  make {n}\n```",
    "- **Loose {n}**\n\n  A second paragraph of {n}.\n\n  <!-- ref:1 | last:2026-01-01 | id:loose-{n} -->",
    "- **Annotated {n}**\n  <!-- ref:0 | id:annotated-{n} -->\n  - a remark on {n} below the comment",
    "- **Table {n}**\n\n  | a | b |\n  |---|---|\n  | {n} | 2 |",
    "- [ ] **Box {n}** <!-- a person's own comment --> and a form\x0cfeed",
]
PROSE = [
    "Paragraph {n}, which belongs to no entry.",
    "```md\n## Conventions\n  indented {n}\n- fenced bullet {n}\n<!-- ref:0 | id:fake-{n} -->\n```",
    "~~~\n- tilde {n}\n~~~",
    "<!--\n- commented out {n}\n## Not a heading\n-->",
    "> - quoted {n}",
    "| x | y |\n|---|---|\n| {n} | z |",
    "* * *",
    "[link{n}]: https://example.com/{n}",
]
HEADERS = ["", "", "---\ntitle: Deploys: what to know\nglobs: *.sql\ntags:\n- listed\n---\n", "---\n---\n\n"]
SECTIONS = ["Conventions", "C#", "Runtime Traps", "What | failed, 100%", "Notes on `x`", "Naïve"]
HEADINGS = ["## {}", "## {} ##", "### {}", "{}\n------"]
PAGES = [
    "# Runbook {n}\n\n1. Do {n}.\n2. Check.\n\n<!-- ref:0 | last:none | id:runbook-{n} -->\n",
    "---\nowner: team {n}: ops\n---\n\n# Typed runbook {n}\n\n- first {n}\n- second\n",
    "# Scripted {n}\n\n```sh\n# comment {n}\nmake\n```\n",
]


class Author:
    def __init__(self, chance):
        self.chance, self.count, self.entries = chance, 0, []

    def document(self):
        chance = self.chance
        text = chance.choice(HEADERS) + chance.choice(["# Title\n", "# Title\n\n", ""]) + self._blocks(2)
        for section in chance.sample(SECTIONS, chance.randint(1, 3)):
            heading = chance.choice(HEADINGS).format(section)
            text += ("\n" if "--" in heading else chance.choice(["", "\n"])) + heading + chance.choice(["\n", "\n\n"])
            text += self._blocks(5)
        return self._saved(text.rstrip("\n") if chance.random() < 0.3 else text)

    def page(self):
        return self._saved(self._filled(PAGES))

    def _blocks(self, most):
        text = ""
        for _ in range(self.chance.randint(0, most)):
            if self.chance.random() < 0.75:
                self.entries.append(entry := self._filled(ENTRIES))
                text += entry + self.chance.choice(["\n", "\n", "\n\n"])
            else:
                text += (
                    ("" if text.endswith("-->\n") else "\n") + self._filled(PROSE) + self.chance.choice(["\n", "\n\n"])
                )
        return text

    def _filled(self, templates):
        self.count += 1
        return self.chance.choice(templates).format(n=f"n{self.count}x", day=self.chance.randint(1, 9))

    def _saved(self, text):
        text = text.replace("\n", self.chance.choice(["\n", "\r\n"]))
        return text.encode(self.chance.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))
