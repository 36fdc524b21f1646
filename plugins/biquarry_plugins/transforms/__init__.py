"""The steps of preparation. Stored results replay them by name, so a name keeps its meaning."""

from biquarry import Transform, hookimpl
from biquarry_plugins.transforms.adjust import Adjust
from biquarry_plugins.transforms.depth import LibrarySize
from biquarry_plugins.transforms.filters import DropConstant, DropUnread, TopGenes
from biquarry_plugins.transforms.genewise import Center, Impute, Scale
from biquarry_plugins.transforms.log_counts import LogCounts
from biquarry_plugins.transforms.log_umi import LogUmi
from biquarry_plugins.transforms.logs import Asinh, Log2, Log2p1, Log2p4
from biquarry_plugins.transforms.sample_levels import CenterSamples
from biquarry_plugins.transforms.unusable import DropEmptySamples, ZerosAsMissing


@hookimpl
def biquarry_transforms() -> list[type[Transform]]:
    return [
        DropUnread,
        DropConstant,
        TopGenes,
        DropEmptySamples,
        ZerosAsMissing,
        LogCounts,
        LogUmi,
        LibrarySize,
        Log2,
        Log2p1,
        Log2p4,
        Asinh,
        CenterSamples,
        Adjust,
        Center,
        Scale,
        Impute,
    ]
