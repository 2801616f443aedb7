"""The versions of a picture that its own file carries: thumbnails, previews and a portrait's original."""

from dataclasses import replace

from grainscope.errors import SettingsError
from grainscope.photo import Photo, UnreadablePhoto, decode_photo
from grainscope.photo.carried import Carried, carried


def embedded_versions(data: bytes) -> list[Carried]:
    return [each for each in carried(data) if each.kind.shows_scene]


def embedded_key(data: bytes, wanted: str) -> str:
    """That of the first picture with this key or of this kind."""
    inside = embedded_versions(data)
    for each in inside:
        if wanted in (each.key, each.kind):
            return each.key
    listed = ", ".join(f"{each.kind} ({each.key})" for each in inside) or "none"
    raise SettingsError(f"The file carries no picture called {wanted}. It has: {listed}.")


def embedded_photo(host: Photo, key: str) -> Photo:
    """Turned as its host is, unless it says otherwise. Raises `UnreadablePhoto`."""
    for each in embedded_versions(host.data):
        if each.key == key:
            photo = decode_photo(each.read())
            return replace(photo, orientation=host.orientation) if each.exact and photo.orientation == 1 else photo
    raise UnreadablePhoto(f"The file carries no picture with the key {key}.")
