"""A folder of texts or of images, with a folder in it for each class."""

from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from autograder.course.formats.base import StoredTable

TEXTS = {".txt"}
IMAGES = {".png", ".jpg", ".jpeg", ".bmp"}


class ClassFolders(StoredTable):
    can_relabel = False
    """A label is a path. Moving the file would change the order in which a notebook finds the rows."""

    def read(self) -> pd.DataFrame:
        labels = [PurePosixPath(name).parts[1] for name in self._names]
        return self._features.assign(**{self.dataset.target or "label": labels})

    def write(self, cells: pd.DataFrame, folder: Path) -> dict[str, Path]:
        values, written = cells[self._features.columns].to_numpy(), {}
        for row in np.flatnonzero((values != self._features.to_numpy()).any(axis=1)):
            path = written[self._names[row]] = folder / self._names[row]
            path.parent.mkdir(parents=True, exist_ok=True)
            if self.shapes:
                # Readers go by the content, and JPEG would change the values.
                Image.fromarray(values[row].reshape(self.shapes["image"])).save(path, "PNG")
            else:
                path.write_text(values[row, 0], self.dataset.csv.encoding)
        return written

    @cached_property
    def _names(self) -> list[str]:
        paths = [path for path in map(PurePosixPath, sorted(self.files)) if path.parts[0] == self.name]
        inside = [path for path in paths if len(path.parts) > 2]
        for kind in (IMAGES, TEXTS):
            if found := [path for path in inside if path.suffix.lower() in kind]:
                if deeper := next((path for path in found if len(path.parts) > 3), None):
                    raise self.error(
                        f"has folders in its classes' folders, as in {deeper}. If they are a training and a "
                        "test part, give each a `data` entry, and name them as `file` and `test_file`."
                    )
                return list(map(str, found))
        raise self.error(
            f"must hold a folder for each class, with {', '.join(sorted(TEXTS | IMAGES))} files."
        )

    @cached_property
    def _features(self) -> pd.DataFrame:
        if PurePosixPath(self._names[0]).suffix.lower() in TEXTS:
            return pd.DataFrame({"text": [self._text(name) for name in self._names]})
        images = [self._image(name) for name in self._names]
        for name, image in zip(self._names, images, strict=True):
            if image.shape != images[0].shape:
                raise self.error(
                    f"must hold images of one size and mode, since a resized image cannot be traced: {name} "
                    f"has the shape {image.shape}, and {self._names[0]} has {images[0].shape}."
                )
        return self.spread("image", np.stack(images))

    def _text(self, name: str) -> str:
        try:
            return self.files[name].read_text(self.dataset.csv.encoding)
        except (ValueError, LookupError) as error:
            raise self.error(f"cannot be read: {name}: {error}. Set `dataset.csv.encoding`.") from error

    def _image(self, name: str) -> Any:
        try:
            with Image.open(self.files[name]) as image:
                if image.mode not in ("L", "RGB", "RGBA"):
                    raise self.error(f"must hold images of mode L, RGB or RGBA, but {name} is {image.mode}.")
                return np.asarray(image)
        except OSError as error:
            raise self.error(f"cannot be read: {name} is no image.") from error
