"""Vectors of every dimension at once, through the facts that their inner products obey."""

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement, product
from math import isqrt

import numpy as np

from tailaudit.lemmas.problem import is_call
from tailaudit.lemmas.prover.algebra import Algebra
from tailaudit.lemmas.prover.curve import Model, value_in
from tailaudit.lemmas.prover.logic import Clause, Sign, atoms_of, changed
from tailaudit.lemmas.prover.polynomial import Atom, Polynomial, total

_MOST_ARRAYS, _MOST_BASIS = 10, 6


class Products:
    """The arrays whose inner products are among these atoms. `basis` holds the plain vectors."""

    def __init__(self, atoms: Sequence[Atom], algebra: Algebra) -> None:
        self.algebra, self.atoms = algebra, atoms
        self.traces = [atom for atom in atoms if atom.head == "trace"]
        words = [atom.term[1][1:] for atom in self.traces]
        forms = [w for w in words if w and algebra.shape(algebra(w[0]))[0]]
        ends = [end for w in forms for end in (("transpose", w[0]), w[-1])]
        self.basis = list(dict.fromkeys(map(algebra, ends)))
        self.is_plain = all(len(word) == 2 for word in forms) and forms == words
        self.lengths = {algebra(a.term[1]): Polynomial.of(a) for a in atoms if a.head == "length"}
        letters = dict.fromkeys(letter for word in words for letter in word)
        names = {letter: letter[1] if is_call(letter, "at") else letter for letter in letters}
        kinds = algebra.kinds
        self.matrices = [m for m in map(algebra, letters) if algebra.shape(m) == (False, False)]
        self.psd = [algebra(x) for x, name in names.items() if name in kinds and kinds[name].psd]

    def layers(self) -> Iterator[list[Clause]]:
        """Facts in the order in which to add them."""
        if not self.traces and not any(atom.head == "top" for atom in self.atoms):
            return
        dot = self.algebra.dot
        candidates = dict.fromkeys([*self.algebra.arrays, *self._halves()])
        seen = [v for v in candidates if self._has(dot(v, v))]
        arrays = list(dict.fromkeys([*self.lengths, *self.basis, *seen]))[:_MOST_ARRAYS]
        squares = [(Sign(dot(v, v)),) for v in arrays] + list(self._of_matrices(arrays))
        yield squares + [
            (Sign(self.lengths[v] * self.lengths[w] + way * dot(v, w)),)
            for v, w in self._alike(list(self.lengths))
            for way in (1, -1)
        ]
        yield [
            (Sign(dot(v, v) * dot(w, w) - dot(v, w) ** 2),)
            for v, w in self._alike(arrays)
            if self._has(dot(v, w)) or {v, w} <= set(self.basis)
        ]

    def corrections(self, model: Model) -> Iterator[Clause]:
        """The whole-number combination of the basis to which the model gives the least square."""
        if not 2 <= len(self.basis) <= _MOST_BASIS:
            return
        dot, reach = self.algebra.dot, 1 if len(self.basis) > 4 else 2
        gram = np.array([[value_in(model, dot(v, w)) for v in self.basis] for w in self.basis])
        gram = np.round((gram / (np.abs(gram).max() or 1) * 10**9).astype(float)).astype(int)
        weights = np.array(list(product(range(-reach, reach + 1), repeat=len(self.basis))))
        squares = np.sum(weights @ gram * weights, axis=1) / np.maximum(
            1, (weights**2).sum(axis=1) ** 2
        )
        if squares.min() < -100:
            best = weights[squares.argmin()]
            vector = total(v * int(n) for v, n in zip(self.basis, best, strict=True))
            yield (Sign(dot(vector, vector)),)

    def in_coordinates(self, clauses: Sequence[Clause]) -> list[Clause] | None:
        """Clauses that some vectors satisfy if these do, about coordinates in place of products.

        After a rotation the i-th vector has at most i coordinates. And by Barvinok and Pataki, m
        linear functions of a Gram matrix take each value on one of a rank r with r (r + 1) <= 2 m.
        """
        if not (self.is_plain and 2 <= len(self.basis) <= _MOST_BASIS):
            return None
        pairs = list(combinations_with_replacement(enumerate(self.basis), 2))
        entries = {self.algebra.dot(v, w).atoms[0]: (i, j) for (i, v), (j, w) in pairs}
        functions, rank = set(), len(self.basis)
        for each in (each for clause in clauses for each in clause):
            parts = {m: c for m, c in each.of.split(entries.__contains__) if m}
            if any(sum(n for _, n in monomial) > 1 for monomial in parts):
                functions |= {Polynomial.of(atom) for monomial in parts for atom, _ in monomial}
            elif parts:
                linear = total(Polynomial.of(monomial) * c for monomial, c in parts.items())
                functions.add(linear * (1 / linear.lead))
        rank = min(rank, (isqrt(8 * len(functions) + 1) - 1) // 2)

        def inner(i: int, j: int) -> Polynomial:
            shared = range(min(i + 1, rank))
            return total(self.algebra(f"@{i},{k}") * self.algebra(f"@{j},{k}") for k in shared)

        def written_out(polynomial: Polynomial) -> Polynomial:
            found = Polynomial()
            for monomial, factor in polynomial.split(entries.__contains__):
                for atom, n in monomial:
                    factor *= inner(*entries[atom]) ** n
                found += factor
            return found

        return [changed(clause, written_out) for clause in clauses]

    def _halves(self) -> Iterator[Polynomial]:
        """The products of which a trace may be the squared Frobenius norm."""
        for word in (atom.term[1][1:] for atom in self.traces):
            if len(word) % 2 == 0 and len(word) <= 6:
                starts = range(len(word)) if self.matrices and not self.basis else [len(word) // 2]
                halves = ((word * 2)[start : start + len(word) // 2] for start in starts)
                yield from (self.algebra(("word", *half)) for half in halves)

    def _of_matrices(self, arrays: Sequence[Polynomial]) -> Iterator[Clause]:
        """A psd matrix gives an inner product of its own, and so does a bound on M less M."""
        algebra, dot = self.algebra, self.algebra.dot
        identity, forms = algebra(("I",)), list(self.psd)
        for atom in self.atoms:
            if atom.head == "top":
                matrix = algebra(atom.term[1])
                twice = matrix + algebra.apply("transpose", matrix)
                forms.append(2 * Polynomial.of(atom) * identity - twice)
        facts = [dot(identity, identity) - 1]
        for matrix in self.matrices:
            turned = algebra.apply("transpose", matrix)
            square, frobenius = algebra.apply("matmul", turned, matrix), dot(matrix, matrix)
            size = algebra(("norm", ("top", square.term)))
            facts.append(frobenius - algebra.apply("top", square))
            forms += [2 * size * identity + w * (matrix + turned) for w in (1, -1)] * self._has(
                size
            )
            forms += [frobenius * identity - square] * self._has(frobenius)
        facts += [dot(A, identity) for A in forms]
        facts += [dot(A, B) for A, B in combinations_with_replacement(forms, 2)]
        columns = [v for v in arrays if not algebra.shape(v)[0]]
        for A in forms:
            image = {v: algebra.apply("matmul", A, v) for v in columns}
            facts += [dot(v, image[v]) for v in columns]
            pairs = self._alike(columns)
            facts += [dot(v, image[v]) * dot(w, image[w]) - dot(v, image[w]) ** 2 for v, w in pairs]
        yield from ((Sign(fact),) for fact in facts if self._has(fact))

    def _alike(self, arrays: Sequence[Polynomial]) -> list[tuple[Polynomial, Polynomial]]:
        shape = self.algebra.shape
        return [(v, w) for v, w in combinations(arrays, 2) if shape(v) == shape(w)]

    def _has(self, polynomial: Polynomial) -> bool:
        return set(atoms_of([(Sign(polynomial),)])) <= set(self.atoms)
