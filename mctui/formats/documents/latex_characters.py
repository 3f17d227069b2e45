"""LaTeX for any character, from the fonts that every TeX installation has. It needs no language pack."""

import unicodedata
from functools import cache


def _pairs(text: str) -> dict[str, str]:
    return {pair[0]: pair[1:] for pair in text.split()}


MATH_SIGNS = _pairs(r"""
    −- ×\times ÷\div ±\pm ·\cdot ⋅\cdot ∗* ∘\circ •\bullet …\dots ≈\approx ≠\neq ≤\leq ≥\geq ≡\equiv ∼\sim
    ∞\infty ∑\Sigma ∆\Delta ∇\nabla ∂\partial √\surd ∈\in ∉\notin ∅\emptyset ∩\cap ∪\cup ⊂\subset ⊥\bot ⊤\top
    ∀\forall ∃\exists ¬\neg ∧\wedge ∨\vee ⊕\oplus ⊗\otimes ⟨\langle ⟩\rangle ℓ\ell ′{}' ″{}'' ‴{}'''
    →\to ←\gets ↑\uparrow ↓\downarrow ↔\leftrightarrow ↕\updownarrow ↗\nearrow ↘\searrow ↙\swarrow ↖\nwarrow
    ⇒\Rightarrow ⇐\Leftarrow ⇑\Uparrow ⇓\Downarrow ↦\mapsto ✓\checkmark ✔\checkmark ✗\times ★\bigstar
    ♠\spadesuit ♥\heartsuit ♦\diamondsuit ♣\clubsuit □\square ■\blacksquare ○\bigcirc ●\bullet △\triangle
    ▲\blacktriangle ▼\blacktriangledown ◀\blacktriangleleft ▶\blacktriangleright
    α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa λ\lambda μ\mu ν\nu ξ\xi οo
    π\pi ρ\rho ς\varsigma σ\sigma τ\tau υ\upsilon φ\varphi χ\chi ψ\psi ω\omega ϵ\epsilon ϑ\vartheta ϕ\phi
    Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Υ\Upsilon Φ\Phi Ψ\Psi Ω\Omega
""")
_TEXT_SIGNS = _pairs(r"""
    ł\l Ł\L ø\o Ø\O ß\ss æ\ae Æ\AE œ\oe Œ\OE đ\dj Đ\DJ ð\dh Ð\DH þ\th Þ\TH ŋ\ng Ŋ\NG ı\i ї\"\i Ї\"I
    –\textendash —\textemdash ‐- ⁄/ ‘\textquoteleft ’\textquoteright ʼ\textquoteright “\textquotedblleft
    ”\textquotedblright „\quotedblbase «\guillemotleft »\guillemotright ¡\textexclamdown ¿\textquestiondown
    €\texteuro £\pounds ¥\textyen ¢\textcent °\textdegree §\S ©\copyright †\dag №\textnumero
    ґ\cyrillic{103}\llap{\rule[.4em]{.04em}{.17em}\kern.04em}
    Ґ\cyrillic{71}\llap{\rule[.65em]{.04em}{.2em}\kern.05em}
    ΑA ΒB ΕE ΖZ ΗH ΙI ΚK ΜM ΝN ΟO ΡP ΤT ΧX
""")
# By combining mark: the accent for a Latin letter, and the one that can stand on anything.
_ACCENTS = {
    "\u0300": ("`", "grave"), "\u0301": ("'", "acute"), "\u0302": ("^", "hat"), "\u0303": ("~", "tilde"),
    "\u0304": ("=", "bar"), "\u0306": ("u", "breve"), "\u0307": (".", "dot"), "\u0308": ('"', "ddot"),
    "\u030a": ("r", "mathring"), "\u030b": ("H", ""), "\u030c": ("v", "check"), "\u0323": ("d", ""),
    "\u0326": ("textcommabelow", ""), "\u0327": ("c", ""), "\u0328": ("k", ""), "\u0331": ("b", ""),
}  # fmt: skip
# Where the letters stand in the Cyrillic font of the American Mathematical Society.
_CYRILLIC = {
    letter: slot
    for first, letters in (
        (0, "ЊЉЏЭІЄЂЋњљџэієђћЮЖЙЁѴѲЅЯюжйёѵѳѕя"),
        (65, "АБЦДЕФГХИЈКЛМНОПЧРСТУВЩШЫЗ"),
        (94, "ЬЪ"),
        (97, "абцдефгхијклмнопчрстувщшыз"),
        (126, "ьъ"),
    )
    for slot, letter in enumerate(letters, first)
}
_RESERVED = (
    {mark: f"\\{mark}" for mark in "#$%&_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # or a row's `\\` would take them as its own
    | {mark: f"${mark}$" for mark in "<>|"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {'"': r"\textquotedbl{}", "`": r"\textasciigrave{}"}
)

_DEFINITIONS = r"""
% A character that the fonts lack is shown by its Unicode number. To see it, use LuaLaTeX or XeLaTeX,
% and add \usepackage{fontspec} and \setmainfont{a font that has it}.
\DeclareRobustCommand\codepoint[1]{{\fboxsep=1pt\fbox{\scriptsize U+#1}}}
\DeclareFontFamily{U}{wncy}{}
\DeclareFontShape{U}{wncy}{m}{n}{<->wncyr10}{}
\DeclareFontShape{U}{wncy}{b}{n}{<->wncyb10}{}
\DeclareFontShape{U}{wncy}{bx}{n}{<->wncyb10}{}
\DeclareRobustCommand\cyrillic[1]{{\fontencoding{U}\fontfamily{wncy}\selectfont\symbol{#1}}}
\ifPDFTeX
  \newcommand\character[2]{\DeclareUnicodeCharacter{#1}{\mbox{#2}}}
\else
  \renewcommand\c[1]{\ooalign{#1\crcr\hidewidth\symbol{"B8}\hidewidth}}
  \newcommand\character[2]{\catcode"#1=\active \begingroup\lccode`\~="#1 \lowercase{\endgroup\protected\def~}%
    {\mbox{\iffontchar\font"#1 \symbol{"#1}\else #2\fi}}}
\fi"""


def escaped(letter: str) -> str:
    """LaTeX for a character and its accents. One that `declarations` can define stays as it is."""
    return letter if _can_be_declared(letter) else _drawn(letter)


def declarations(body: str) -> str:
    """The preamble's definitions of the non-ASCII characters in `body`."""
    used = sorted(filter(_can_be_declared, set(body)))
    return "\n".join([_DEFINITIONS, *(rf"\character{{{ord(it):04X}}}{{{_drawn(it)}}}" for it in used)])


@cache
def width(letter: str) -> float:
    """A letter's estimated width in ems, on the generous side."""
    if numbers := _drawn(letter).count(r"\codepoint"):
        return 4.2 * numbers + len(letter) - 1
    if len(plain := unicodedata.normalize("NFKC", letter)) > len(letter):  # such as ½
        return 1.05 * len(plain)
    if letter in " .,:;()'!ijlt":
        return 0.36
    if letter in "mwMW@%ЖШЩЮЫМФжшщюы" or unicodedata.category(letter[0])[0] == "S" or letter in "—…":
        return 1.05
    return 0.8 if letter.isupper() else 0.52 if letter.isascii() else 0.62


def _can_be_declared(letter: str) -> bool:
    """LuaTeX takes U+FFFD for a sign of a damaged file."""
    return len(letter) == 1 and not letter.isascii() and letter.isprintable() and letter != "\ufffd"


def _drawn(letter: str) -> str:
    if letter.isascii() and letter.isprintable():
        return _RESERVED.get(letter, letter)
    if letter in MATH_SIGNS:
        return f"${MATH_SIGNS[letter]}$"
    if letter in _TEXT_SIGNS:
        return f"{{{_TEXT_SIGNS[letter]}}}"
    if letter in _CYRILLIC:
        return rf"\cyrillic{{{_CYRILLIC[letter]}}}"
    if accented := _accented(letter):
        return accented
    plain = unicodedata.normalize("NFKC", letter)
    if len(letter) == 1 and plain != letter and len(plain) <= 3:
        form = unicodedata.decomposition(letter).split()[:1]
        shift = r"\textsubscript" if form == ["<sub>"] else r"\textsuperscript" if form == ["<super>"] else ""
        return f"{shift}{{{''.join(map(_drawn, plain))}}}"
    return "".join(map(_drawn, letter)) if len(letter) > 1 else rf"\codepoint{{{ord(letter):04X}}}"


def _accented(letter: str) -> str:
    """LaTeX for an accented letter, or "" if LaTeX lacks one of its accents."""
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if not marks or not _ACCENTS.keys() >= set(marks):
        return ""
    drawn = _drawn(base)
    for place, mark in enumerate(marks):
        on_latin, on_anything = _ACCENTS[mark]
        if on_anything and (place or not base.isascii() or not base.isalpha()):
            drawn = rf"$\{on_anything}{{\mbox{{{drawn}}}}}$"
        else:
            drawn = rf"\{on_latin}{{{drawn}}}"
    return drawn
