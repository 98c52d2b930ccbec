"""Make a model that needs more than one count of its text: a preset, or one of a given size."""

import warnings
from dataclasses import replace

from ngram.errors import InputWarning
from ngram.training.assembly import Assembler
from ngram.training.budget import fit_budget
from ngram.training.options import ACCURATE, BEST, BuildOptions
from ngram.training.preset.networks import fit_gate
from ngram.training.preset.recurrent import train_recurrent
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.contents import Contents


def fit_model(assembler: Assembler, options: BuildOptions, workspace: Workspace) -> Contents:
    if options.preset == BEST:
        return _better_preset(assembler, options, workspace)
    return fit_gate(fit_budget(assembler, options, workspace), workspace)[0]


def _better_preset(assembler: Assembler, options: BuildOptions, workspace: Workspace) -> Contents:
    """Build both presets, and keep the one that predicts the tuning lines better.

    Training comes last, so that any refusal comes before it.
    """
    best = fit_budget(assembler, options, workspace)
    accurate = fit_budget(assembler, replace(options, preset=ACCURATE), workspace)
    accurate, score_to_beat = fit_gate(accurate, workspace)
    if best.metadata.mixture and best.metadata.mixture.recurrent:
        best, score = fit_gate(train_recurrent(best, options, workspace), workspace)
        if score > score_to_beat:
            return best
        cause = "the recurrent network did not improve the predictions (more --epochs may help)"
    else:
        cause = "a recurrent network needs more sentences or more distinct words"
        cause += ", or a larger --max-size" if options.max_size else ""
    warnings.warn(f"{cause}, so this model uses --preset accurate", InputWarning, stacklevel=1)
    return accurate
