"""Scripted edits with exact masks. They test the traces, and say nothing about a skilled forger."""

import cv2
import numpy as np

from grainscope.evaluation.sensor import Picture, Rng

EDITS = ("splice", "splice-scaled", "clone", "clone-turned", "inpaint", "retouch", "rerender")
AREAS = (0.02, 0.10)


def blob(shape: tuple[int, ...], rng: Rng, areas: tuple[float, float] = AREAS) -> Picture:
    """An irregular region, 255 on 0, over a share of the frame that is drawn from `areas`."""
    radius = min(np.sqrt(rng.uniform(*areas) * shape[0] * shape[1] / np.pi), min(shape[:2]) / 2.7)
    angles = np.linspace(0, 2 * np.pi, 180, endpoint=False)
    wobble = sum(rng.uniform(0, 0.3 / k) * np.cos(k * angles + rng.uniform(0, 7)) for k in range(2, 7))
    centre = [rng.uniform(1.3 * radius, side - 1.3 * radius) for side in (shape[1], shape[0])]
    points = centre + np.c_[radius * (1 + wobble)] * np.c_[np.cos(angles), np.sin(angles)]
    return cv2.fillPoly(np.zeros(shape[:2], np.uint8), [points.astype(np.int32)], 255)


def edited(edit: str, host: Picture, donor: Picture, mask: Picture, rng: Rng) -> Picture:
    """`host` with one of `EDITS` under the mask. Only the splices take from `donor`."""
    return blend(host, replacement(edit, host, donor, mask, rng), mask)


def blend(host: Picture, patch: Picture, mask: Picture, feather: float = 1.5) -> Picture:
    """Lay `patch` over `host` under the mask, with an edge as soft as a Gaussian of `feather` pixels."""
    left, top, width, height = cv2.boundingRect(mask)
    margin = int(5 * feather) + 2
    box = np.s_[max(top - margin, 0) : top + height + margin, max(left - margin, 0) : left + width + margin]
    alpha = cv2.GaussianBlur(mask[box] / 255.0, (0, 0), feather)[..., None]
    blended = host.copy()
    blended[box] = (alpha * patch[box] + (1 - alpha) * host[box]).round()
    return blended


def replacement(edit: str, host: Picture, donor: Picture, mask: Picture, rng: Rng) -> Picture:
    """What one of `EDITS` puts under the mask."""
    match edit:
        case "splice":
            return moved(donor, mask, rng)
        case "splice-scaled":
            return moved(donor, mask, rng, rng.uniform(0.8, 1.3), rng.uniform(-8, 8))
        case "clone":
            return moved(host, mask, rng)
        case "clone-turned":
            return moved(host, mask, rng, rng.uniform(0.9, 1.15), rng.uniform(-20, 20))
        case "inpaint":
            return cv2.inpaint(host, mask, 3, cv2.INPAINT_TELEA)
        case "retouch":
            return cv2.GaussianBlur(host, (0, 0), rng.uniform(0.9, 2.0))
        case "rerender":  # Same content, new pixels and new grain: what a generative fill leaves.
            half = cv2.resize(host, None, fx=0.57, fy=0.57, interpolation=cv2.INTER_AREA)
            smooth = cv2.resize(half, mask.shape[::-1], interpolation=cv2.INTER_LANCZOS4)
            return np.clip(smooth + rng.normal(0, rng.uniform(0.5, 2), host.shape), 0, 255)
        case "generated":  # Not among `EDITS`: the pattern of a decoder is simulated, so nothing is fitted to it.
            pattern = np.tile(rng.normal(0, 0.8, (8, 8, 3)), (host.shape[0] // 8 + 1, host.shape[1] // 8 + 1, 1))
            return np.clip(host + pattern[: host.shape[0], : host.shape[1]], 0, 255)
    raise ValueError(f"There is no edit called {edit!r}.")


def moved(image: Picture, mask: Picture, rng: Rng, scale: float = 1, degrees: float = 0) -> Picture:
    """Bring a distant part of `image` under the mask; a plain move is by whole pixels."""
    left, top, width, height = cv2.boundingRect(mask)
    target = np.array([left + width // 2, top + height // 2])
    size = np.array(image.shape[1::-1])
    reach = np.minimum(np.array([width, height]) * 0.6, size / 2)
    spots = rng.uniform(reach, size - reach, (200, 2)).round()
    apart = (np.abs(spots - target) / [width, height]).max(axis=1)
    source = spots[np.argmax(np.minimum(apart, 1.1))]
    matrix = cv2.getRotationMatrix2D(tuple(source), degrees, scale)
    matrix[:, 2] += target - source
    return cv2.warpAffine(image, matrix, mask.shape[::-1], flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
