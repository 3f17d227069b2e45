"""The plain text of a line of LaTeX."""

import re

_IS_LATEX = re.compile(r"\\[a-zA-Z(\[\]\\)]|\$[^$]{1,2000}\$|[_^]\{|^\s*\$\$|\$\s*$")
_BRACED = r"\s{0,9}\{([^{}]{0,1000})\}"
_STYLES = r"text(?:bf|it|tt|rm|sf|sc|normal)?|math(?:rm|bf|it|tt|sf|cal|bb)|operatorname|mbox|emph|boldsymbol"
_INNERMOST = [
    (re.compile(rf"\\(?:{_STYLES}){_BRACED}"), r"\1"),
    (re.compile(rf"([_^]){_BRACED}"), r"\1\2"),
    (re.compile(rf"\\[dt]?frac{_BRACED}{_BRACED}|\\[dt]?frac(\d)(\d)"), r"\1\3/\2\4"),
    (re.compile(rf"\\xrightarrow\[([^\[\]]{{0,99}})\]{_BRACED}"), r" -> \2, \1 -> "),
    (re.compile(rf"\\xrightarrow{_BRACED}|\\(?:overset|stackrel){_BRACED}\{{ -> \}}"), r" -> \1\2 -> "),
]
_BEFORE = [
    (re.compile(r"\\\\"), ";"),
    (re.compile(r"\\(?:begin|end)\{[a-z*]{1,30}\}|\\(?:left|right|[bB]igg?[lr]?|item)(?![a-zA-Z])"), ""),
    (
        re.compile(r"\\(?:to|mapsto|implies|leadsto|rightsquigarrow|(?:[lL]ong)?[rR]ightarrow)(?![a-zA-Z])"),
        " -> ",
    ),
    (re.compile(r"\\[lc]?dots(?![a-zA-Z])"), "…"),
    (re.compile(r"\\langle|\\\{"), "("),
    (re.compile(r"\\rangle|\\\}"), ")"),
    (re.compile(r"\\approx"), "≈"),
    (re.compile(r"\\q?quad|\\[ ,;:!()\[\]]|(?<!\\)[$~&]"), " "),
]
_AFTER = re.compile(r"\\(?=[a-zA-Z_#%&$])|[{}]")
_DEEPEST = 4


def plain_text(line: str) -> str:
    r"""`$(s_0, a_{\text{go}}, 1) \to s_T$` gives `(s_0, a_go, 1) -> s_T`. Other text is left alone."""
    if not _IS_LATEX.search(line):
        return line
    for pattern, replacement in _BEFORE + _INNERMOST * _DEEPEST:
        line = pattern.sub(replacement, line)
    return _AFTER.sub("", line)
