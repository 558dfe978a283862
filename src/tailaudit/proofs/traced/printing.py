"""A traced step as text, for a reader who has a certificate and not the study."""

from collections.abc import Iterator
from itertools import islice

from tailaudit.proofs.traced.step import Branch, Drawn, End, Fork, Pick, TracedStep
from tailaudit.proofs.traced.tape import Term

_SIGNS = {"add": "+", "sub": "-", "mul": "*", "div": "/", "mod": "%", "floordiv": "//", "pow": "^"}
_MOST_LINES, _MOST_CHARACTERS = 30, 300


def printed(step: TracedStep) -> list[str]:
    """Its first lines. A primed name is the value after the step."""

    def text(term: Term) -> str:
        known = {name: name.removeprefix("@") for name in step.tape.inputs(term)}
        return _shown(step.tape.value(term, known, _joined))

    def lines(branch: Branch, indent: str) -> Iterator[str]:
        match branch:
            case End():
                values = branch.state | {step.quantity: branch.quantity}
                yield from (f"{indent}{name}' = {text(term)}" for name, term in values.items())
            case Fork():
                yield f"{indent}if {text(branch.left)} > {text(branch.right)}:"
                yield from lines(branch.yes, indent + "  ")
                yield f"{indent}else:"
                yield from lines(branch.no, indent + "  ")
            case Pick():
                for option in branch.options:
                    yield f"{indent}with chance 1/{len(branch.options)}:"
                    yield from lines(option, indent + "  ")
            case Drawn():
                limits = " in [{:.10g}, {:.10g}]".format(*branch.between)
                limits *= branch.noise in ("bounded", "slope")
                limits += f", with variance up to {text(branch.variance)}" * (branch.variance != 1)
                yield f"{indent}draw {branch.name[1:]} ({branch.noise}{limits})"
                yield from lines(branch.then, indent)

    start = ", ".join(f"{name} = {value:.10g}" for name, value in step.start.items())
    found = [f"start: {start or 'no state'}", *islice(lines(step.tree, ""), _MOST_LINES + 1)]
    # A file may hold any names, and a terminal obeys control characters.
    found = [ascii(line)[1:-1] for line in found]
    return found if len(found) <= _MOST_LINES else [*found[:_MOST_LINES], "..."]


def _joined(operation: str, *operands: Term) -> str:
    texts = list(map(_shown, operands))
    if operation in _SIGNS:
        text = f"({f' {_SIGNS[operation]} '.join(texts)})"
    else:
        text = f"-{texts[0]}" if operation == "neg" else f"{operation}({', '.join(texts)})"
    return text if len(text) <= _MOST_CHARACTERS else "..."


def _shown(operand: Term) -> str:
    return operand if isinstance(operand, str) else f"{operand:.10g}"
