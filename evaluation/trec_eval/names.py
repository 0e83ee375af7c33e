"""From trec_eval's `-m` arguments to measures, under its labels and in its order."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace

from engine.support.errors import InputError, suggestion
from evaluation.measures import counts, graded, incomplete, ranked, sets
from evaluation.measures.contract import Measure
from evaluation.trec_eval import own_measures

Translation = Callable[[str, str], dict[str, Measure]]
"""From a name and the text after its dot, such as "P" and "5,10", to measures by their labels."""

_CUTOFFS = "5,10,15,20,30,100,200,500,1000"
_RECALLS = "0,.1,.2,.3,.4,.5,.6,.7,.8,.9,1"


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]


def _plain(measure: Measure) -> Translation:
    return lambda name, given: {name: measure}


def _at_cutoffs(measure: Measure, default: str = _CUTOFFS) -> Translation:
    def translation(name: str, given: str) -> dict[str, Measure]:
        cutoffs = sorted(map(int, _numbers(given or default)))
        return {f"{name}_{cutoff}": replace(measure, cutoff=cutoff) for cutoff in cutoffs}

    return translation


def _at_fractions(make: Callable[[float], Measure], default: str) -> Translation:
    def translation(name: str, given: str) -> dict[str, Measure]:
        fractions = sorted(_numbers(given or default))
        return {f"{name}_{fraction:.2f}": make(fraction) for fraction in fractions}

    return translation


def _with_parameters(make: Callable[[str], Measure], default: str) -> Translation:
    def translation(name: str, given: str) -> dict[str, Measure]:
        if given:
            return {f"{name}_{given}": make(given)}
        return {name: make(default)}

    return translation


def _ndcg(gains: str) -> Measure:
    pairs = [pair.split("=") for pair in gains.split(",") if pair]
    return graded.NDCG(gains=tuple((float(grade), float(gain)) for grade, gain in pairs))


def _utility(weights: str) -> Measure:
    tp, fp, fn, tn = _numbers(weights)
    return own_measures.Utility(weights=(tp, fp, fn, tn))


TRANSLATIONS: dict[str, Translation] = {
    "runid": _plain(counts.NumQ()),  # a stand-in: the tag is printed in its place
    "num_q": _plain(counts.NumQ()),
    "num_ret": _plain(counts.NumRet()),
    "num_rel": _plain(counts.NumRel()),
    "num_rel_ret": _plain(counts.NumRelRet()),
    "map": _plain(ranked.AP()),
    "gm_map": _plain(ranked.GMAP()),
    "Rprec": _plain(ranked.Rprec()),
    "bpref": _plain(incomplete.Bpref()),
    "recip_rank": _plain(ranked.RR()),
    "iprec_at_recall": _at_fractions(
        lambda recall: own_measures.Version9IPrec(recall=recall), _RECALLS
    ),
    "P": _at_cutoffs(ranked.P(cutoff=1)),
    "recall": _at_cutoffs(ranked.R(cutoff=1)),
    "infAP": _plain(incomplete.InfAP()),
    "gm_bpref": _plain(own_measures.GeometricBpref()),
    "Rprec_mult": _at_fractions(
        lambda multiple: own_measures.RprecMultiple(multiple=multiple),
        ".2,.4,.6,.8,1,1.2,1.4,1.6,1.8,2",
    ),
    "utility": _with_parameters(_utility, "1,-1,0,0"),
    "11pt_avg": _with_parameters(
        lambda recalls: own_measures.Version9IPrecAvg(recalls=tuple(sorted(_numbers(recalls)))),
        _RECALLS,
    ),
    "ndcg": _with_parameters(_ndcg, ""),
    "ndcg_cut": _at_cutoffs(graded.NDCG()),
    "map_cut": _at_cutoffs(ranked.AP()),
    "relative_P": _at_cutoffs(own_measures.RelativeP()),
    "success": _at_cutoffs(ranked.Success(cutoff=1), "1,5,10"),
    "set_P": _plain(sets.SetP()),
    "set_relative_P": _plain(own_measures.RelativeP()),
    "set_recall": _plain(sets.SetR()),
    "set_map": _plain(own_measures.SetMap()),
    # trec_eval's parameter is the textbook's beta squared.
    "set_F": _with_parameters(lambda weight: sets.SetF(beta=math.sqrt(float(weight))), "1"),
    "num_nonrel_judged_ret": _plain(counts.NumNonRelJudgedRet()),
}
_NAMES = list(TRANSLATIONS)
NICKNAMES = {
    "official": _NAMES[: _NAMES.index("P") + 1],
    "all_trec": _NAMES,
    "set": [*_NAMES[:5], "utility", *(name for name in _NAMES if name.startswith("set_"))],
}
_UNSUPPORTED = ("G", "binG", "Rndcg", "ndcg_rel", "relstring", "ndcg_p", "yaap")


def translate(arguments: Iterable[str]) -> dict[str, Measure]:
    parameters: dict[str, str] = {}
    for argument in arguments:
        name, _, given = argument.partition(".")
        if name in _UNSUPPORTED or "prefs" in name or name.endswith("jg"):
            raise InputError(f"trec_eval's measure '{name}' is unsupported in rankbench.")
        if name not in TRANSLATIONS and name not in NICKNAMES:
            stem, _, last = argument.rpartition("_")
            hint = f"Write {stem}.{last}." if stem in TRANSLATIONS else suggestion(name, _NAMES)
            raise InputError(f"trec_eval has no measure '{name}'. {hint}")
        for each in NICKNAMES.get(name, [name]):
            parameters[each] = parameters.get(each) or given  # the first to be given are kept
    measures: dict[str, Measure] = {}
    for name in sorted(parameters, key=_NAMES.index):
        try:
            measures |= TRANSLATIONS[name](name, parameters[name])
        except ValueError, OverflowError:
            raise InputError(
                f"'{parameters[name]}' does not fit as the parameters of {name}."
            ) from None
    return measures
