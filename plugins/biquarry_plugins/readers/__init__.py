"""The built-in readers. Each opens one kind of file, and the core interprets the table in it."""

from biquarry import Reader, hookimpl
from biquarry_plugins.readers.contexts import Burmeister, Fimi
from biquarry_plugins.readers.gct import Gct
from biquarry_plugins.readers.geo import GeoDataSet, GeoSeries
from biquarry_plugins.readers.sample_files import SampleFiles
from biquarry_plugins.readers.single_cell import H5ad, TenX, TenXHdf5
from biquarry_plugins.readers.tables import Delimited, Parquet
from biquarry_plugins.readers.workbook import Workbook


@hookimpl
def biquarry_readers() -> list[type[Reader]]:
    return [
        Delimited,
        SampleFiles,  # Later readers are asked first, so this takes the folders that they leave.
        Workbook,
        Parquet,
        Gct,
        GeoSeries,
        GeoDataSet,
        H5ad,
        TenX,
        TenXHdf5,
        Burmeister,
        Fimi,
    ]
