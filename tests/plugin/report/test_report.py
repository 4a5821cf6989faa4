"""The page that --rocshmem-report writes."""

from html.parser import HTMLParser

import pytest

TESTS = """
HOSTILE = "<script>alert('é & $x^$')</script>"

@pytest.mark.parametrize("scope", ["wg", "thread"])
@pytest.mark.parametrize("operation", ["put", HOSTILE])
def test_moves(pe, operation, scope):
    assert (operation, scope, pe.rank) != (HOSTILE, "wg", 1), HOSTILE

@pytest.mark.skip(reason=HOSTILE)
@pytest.mark.parametrize("scope", ["wave"])
def test_left_out(pe, scope):
    pass

@pytest.fixture
def breaks_at_the_end():
    yield
    raise RuntimeError("torn")

def test_teardown(pe, breaks_at_the_end):
    pass

@pytest.mark.benchmark(group=HOSTILE)
@pytest.mark.parametrize("count", [1, 16, 256])
@pytest.mark.parametrize("label", ["_plain", HOSTILE])
def test_copy(device, stream, device_benchmark, label, count):
    dest, source = device.empty(count), device.zeros(count)
    copy = lambda: device.copy(dest, source, stream=stream)
    device_benchmark(copy, nbytes=dest.nbytes, reference=copy)
"""
HOSTILE = "<script>alert('é & $x^$')</script>"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.rows, self.texts = set(), [], [], {}
        self._open, self.unfolded = [], []  # the texts outside any closed <details>
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name.endswith(("href", "src"))]
        self._open.append(
            "folded" if tag == "details" and ("open", None) not in attributes else tag
        )
        if tag == "tr":
            self.rows.append([])
        elif tag in ("td", "th"):
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        while self._open.pop().replace("folded", "details") != tag:
            pass

    def handle_data(self, text):
        self.texts.setdefault(self._open[-1] if self._open else "", []).append(text)
        if "folded" not in self._open:
            self.unfolded.append(text.strip())
        if {"td", "th"} & set(self._open):
            self.rows[-1][-1] = f"{self.rows[-1][-1]} {text}".strip()


def test_the_page_is_whole_and_names_stay_text(launched):
    launched.tests(TESTS)
    result = launched.run("--rocshmem-report=new földer/page.html")
    result.assert_outcomes(passed=10, failed=1, errors=1, skipped=1)
    page = Page(launched.folder / "new földer/page.html")
    assert "script" not in page.tags
    assert all(address.startswith("#") for address in page.addresses)
    [backend] = (row[1] for row in page.rows if row[0] == "Backend")
    assert f"backend {backend}," in result.text
    assert page.texts["h2"] == [
        "Failures",
        "Benchmarks",
        "Results by operation and scope",
        "Machine",
    ]
    assert [text for text in page.texts["small"] if "RuntimeError: torn" in text]
    assert {f"test_moves {HOSTILE}", "test_teardown"} <= set(page.unfolded)
    assert not {"test_moves put", "test_copy"} & set(page.unfolded)
    for row in (
        ["Operation", "thread", "wave", "wg", "no scope"],
        ["test_moves put", "1 passed", "", "1 passed", ""],
        [f"test_moves {HOSTILE}", "1 passed", "", "1 failed", ""],
        ["test_left_out", "", "1 skipped", "", ""],
        ["test_teardown", "", "", "", "1 failed"],
        ["1 skipped", HOSTILE],
    ):
        assert row in page.rows
    assert any(f"AssertionError: {HOSTILE}" in text for text in page.texts["pre"])
    assert {"_plain", HOSTILE, "reference copy", "Bandwidth (GB/s)"} <= set(page.texts["text"])


def test_what_benchmark_only_leaves_out_is_not_shown(project):
    project.tests("""
        def test_plain(pe): pass
        def test_timed(pe, benchmark): benchmark.pedantic(pe.synchronize)
    """)
    project.run("--benchmark-only", "--rocshmem-report=page.html").assert_outcomes(1, skipped=1)
    page = Page(project.folder / "page.html")
    assert set(page.texts["span"]) == {"1 passed"}
    assert ["test_timed", "1 passed"] in page.rows


def test_a_run_that_stops_early_says_so(project):
    project.tests("""
        def test_first(pe): pass
        def test_second(pe): pytest.exit("enough")
    """)
    project.run("--rocshmem-report=page.html")
    badges = Page(project.folder / "page.html").texts["span"][:3]
    assert badges == ["1 passed", "1 not run", "the run ended early, with status 2"]


@pytest.mark.parametrize("path", [".", "test_it.py/page.html"])
def test_a_path_that_cannot_be_written_is_refused_first(project, path):
    project.tests("def test_it(pe): pass")
    result = project.run(f"--rocshmem-report={path}")
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "is not a file that can be written" in result.text
