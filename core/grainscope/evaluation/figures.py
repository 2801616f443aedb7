"""The paper's Figures 4 and 5, for the sets that were evaluated."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from matplotlib.figure import Figure

from grainscope.analysis import analyze, stages
from grainscope.evaluation.scoring import ALL_CAMERAS, Evaluation, Scored, Summary, method_name
from grainscope.methods.paper.stages import PATTERN
from grainscope.model.analysis import COMPARISON_MASK, MASK
from grainscope.model.blockmap import BlockMap
from grainscope.model.layer import Layer
from grainscope.model.outcome import Outcome
from grainscope.model.settings import PAPER_BLOCK_SIZE
from grainscope.photo import read_photo
from grainscope.render.panels import Panels, save_figure
from grainscope.runtime.text import visible

MOST_EXAMPLES = 4
_PLOTTED = {"auc": "AUC", "f1": "F1", "iou": "IoU", "mcc": "MCC"}
_TRUTH = replace(MASK, title="Ground truth", colours="#00b050")


def write_figures(evaluation: Evaluation, folder: Path) -> None:
    """For each set with edited photos, `<set>-stages.png`, and `<set>-block-sizes.png` if several sizes were run."""
    summaries = evaluation.summaries()
    for name in dict.fromkeys(each.set for each in summaries):
        stem = "-".join(Path(name).relative_to(Path(name).anchor).parts)
        scores = [each for each in evaluation.scores if each.set == name]
        if examples := _examples([each for each in scores if each.item.edited and each.outcome is not Outcome.FAILED]):
            _stage_panels(examples, folder / f"{stem}-stages.png")
        sized = [each for each in summaries if each.set == name and each.method.block_size and each.metrics]
        if len({each.method.block_size for each in sized}) > 1:
            _block_size_plot(sized, folder / f"{stem}-block-sizes.png")


def _examples(scores: list[Scored]) -> list[Scored]:
    """Each camera's first photos, whatever their result: at the block size nearest 12, or by the first method."""
    methods = [each.method for each in scores if each.method.block_size] or [each.method for each in scores[:1]]
    method = min(methods, key=lambda each: abs((each.block_size or 0) - PAPER_BLOCK_SIZE), default=None)
    own = [each for each in scores if each.method == method]
    firsts = list({each.item.camera: each for each in reversed(own)}.values())[::-1]
    return (firsts + [each for each in own if each not in firsts])[:MOST_EXAMPLES]


def _stage_panels(examples: Sequence[Scored], path: Path) -> None:
    panels = Panels(len(examples), 7, read_photo(examples[0].item.path).upright_shape)
    for example in examples:
        photo = read_photo(example.item.path)
        analysis = analyze(photo, example.method)
        steps = stages(photo, analysis)
        residual, correlation, score = steps.layers()
        middle = len(steps.pattern.channels) // 2
        form = f"Pattern ({steps.pattern.channels[middle]}, {steps.pattern.forms[middle]})"
        mask = COMPARISON_MASK if analysis.outcome is Outcome.UNCALIBRATED else MASK
        marked = replace(mask, title=f"Mask of {method_name(example.method)}, MCC {example.metrics['mcc']:.2f}")
        panels.add_photo(photo, example.item.path.name)
        panels.add_layer(residual, photo)
        panels.add_tile(steps.pattern.centred[..., middle], replace(PATTERN, title=form))
        panels.add_layer(correlation, photo)
        panels.add_layer(score, photo)
        panels.add_layer(Layer(marked, BlockMap(analysis.mask())), photo)
        panels.add_layer(Layer(_TRUTH, BlockMap(example.item.truth(analysis.shape))), photo)
    panels.save(path)


def _block_size_plot(summaries: Sequence[Summary], path: Path) -> None:
    figure = Figure((14, 3.6), layout="constrained")
    figure.suptitle(f"Effect of the block size on {method_name(summaries[0].method)}")
    for axes, (metric, title) in zip(figure.subplots(1, len(_PLOTTED)), _PLOTTED.items(), strict=True):
        for camera in dict.fromkeys(each.camera for each in summaries):
            points = [(each.method.block_size, each.metrics[metric]) for each in summaries if each.camera == camera]
            sizes, values = zip(*sorted(points), strict=True)
            axes.plot(sizes, values, "k--s" if camera == ALL_CAMERAS else "-o", label=visible(camera), markersize=4)
        axes.set(title=title, xlabel="block size", xticks=sizes, ylim=(-0.2 * (metric == "mcc"), 1))
        axes.grid(alpha=0.3)
    legend = figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", title="camera")
    for text in legend.get_texts():
        text.set_parse_math(False)
    save_figure(figure, path)
