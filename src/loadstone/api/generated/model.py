"""`Model.apply`. Written by tools/generate_api.py (`make generated`). Do not edit."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Literal

from loadstone.api.engine import DaskClient
from loadstone.api.keywords import FilePath, Integer, NameList, TableLike, suggests_keywords

if TYPE_CHECKING:
    from loadstone.api.result import Result


class ModelBase(ABC):
    """The part of `Model` that follows from the options of `apply`."""

    @abstractmethod
    def _apply(self, data: TableLike, options: dict[str, Any]) -> "Result": ...

    @suggests_keywords("apply")
    def apply(
        self,
        data: TableLike,
        *,
        id: str | int | None = None,
        neighbours: bool | None = False,
        confirm_units: bool | None = False,
        as_of: str | int | None = None,
        format: NameList | None = (),
        template: FilePath | None = None,
        where: str | int | None = None,
        engine: Literal["threads", "dask"] | DaskClient | None = "threads",
        scheduler: str | int | DaskClient | None = None,
        query: str | int | None = None,
        sheet: str | int | None = None,
        separator: str | int | None = None,
        encoding: str | int | None = None,
        decimal: Literal[".", ","] | None = None,
        date_order: Literal["dmy", "mdy", "ymd"] | None = None,
        header_row: Integer | None = None,
        keep_totals: bool | None = False,
        plain_layout: bool | None = False,
        missing_values: NameList | None = (),
        numeric: NameList | None = (),
        categorical: NameList | None = (),
        rating_scale: NameList | None = (),
        client: DaskClient | None = None,
    ) -> "Result":
        """Score new rows with a saved model.

        Parameters
        ----------
        data : path-like or DataFrame
            A file, a folder or pattern of files, a pandas or Polars frame, or a database's URL.
        id : str, optional
            The column that names each row.
        neighbours : bool, default False
            With a predict model, also list the rows behind each prediction.
        confirm_units : bool, default False
            Score the rows even if a column looks as though its units have changed.
        as_of : str, optional
            Count days back from this date. The default is the model's, or a later export's own latest.
        format : str or list of str, optional
            Also write any of: docx, pptx, xlsx, sav, sql, svg, png.
        template : path-like, optional
            Write slides on the layouts of this .pptx or .potx file.
        where : str, optional
            Use only the rows that meet this SQL condition: "age >= 18".
        engine : {"threads", "dask"} or distributed.Client, default "threads"
            'dask' starts a local cluster, for a table larger than memory.
        scheduler : str or distributed.Client, optional
            Run on the Dask cluster at this address.
        query : str, optional
            The SELECT that gives the table, with a database in place of the file.
        sheet : str, optional
            The sheet of a workbook, by name or number, or a file in a zip.
        separator : str, optional
            The character between cells, 'tab', 'spaces' or '::'.
        encoding : str, optional
            The text encoding, such as utf-8 or windows-1252.
        decimal : {".", ","}, optional
            The decimal mark.
        date_order : {"dmy", "mdy", "ymd"}, optional
            The order of day, month and year in dates such as 03/04/2026.
        header_row : int, optional
            The row that holds the column names, from 1; 0 if there is none.
        keep_totals : bool, default False
            Keep rows of totals and subtotals as data.
        plain_layout : bool, default False
            Take every row under the column names as it stands, even a heading, a note or a total.
        missing_values : str or list of str, optional
            Further values that mean a gap, such as 99,-1.
        numeric : str or list of str, optional
            Columns to read as numbers, whatever they look like.
        categorical : str or list of str, optional
            Columns to read as categories, such as numeric codes.
        rating_scale : str or list of str, optional
            The words of a rating scale, lowest first, such as Low,Medium,High. Put ; between scales.
        client : distributed.Client, optional
            The Dask cluster to run on.

        Returns
        -------
        Result
            The new rows with their results, and a report on how they compare with the model's own.

        Examples
        --------
        >>> import loadstone as ls
        >>> result = ls.segment(example=True, k=4)
        >>> new_rows = result.rows.head(50).drop("segment")
        >>> len(result.model.apply(new_rows).rows)
        50
        """
        return self._apply(data, {
            "id": id,
            "neighbours": neighbours,
            "confirm_units": confirm_units,
            "as_of": as_of,
            "format": format,
            "template": template,
            "where": where,
            "engine": engine,
            "scheduler": scheduler,
            "query": query,
            "sheet": sheet,
            "separator": separator,
            "encoding": encoding,
            "decimal": decimal,
            "date_order": date_order,
            "header_row": header_row,
            "keep_totals": keep_totals,
            "plain_layout": plain_layout,
            "missing_values": missing_values,
            "numeric": numeric,
            "categorical": categorical,
            "rating_scale": rating_scale,
            "client": client,
        })
