"""The data file that the config names."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from tailaudit.base.data_options import Layout, Preparation, in_config_terms
from tailaudit.base.errors import InputError
from tailaudit.base.settings import Settings
from tailaudit.data.spectrum import require_gap, spectrum

if TYPE_CHECKING:
    from tailaudit.data.prepare import Dataset


@cache
def dataset(settings: Settings) -> "Dataset":
    """The config's data file. Its `matrix` has a row for each sample, read and prepared as the
    `data_` keys say.
    """
    # Every paper imports this module, and the readers are slow to import.
    from tailaudit.data.prepare import load_dataset

    assert settings.data is not None
    path = Path(settings.data)
    layout = Layout(
        settings.data_delimiter,
        settings.data_decimal,
        settings.data_header,
        settings.data_skip,
        settings.data_table,
    )
    preparation = Preparation(
        settings.data_drop,
        settings.data_categorical,
        settings.data_drop_missing,
        settings.data_drop_zero_rows,
        settings.data_standardise,
    )
    try:
        found = load_dataset(path, layout, preparation)
        require_gap(path, spectrum(found.matrix), settings.data_k)
    except InputError as error:
        raise InputError(in_config_terms(str(error))) from None
    return found
