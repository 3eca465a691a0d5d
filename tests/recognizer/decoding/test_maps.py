import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenetext.core.bands import MAPS
from scenetext.recognizer.decoding.maps import draw_maps, find_bands


def band(length=120, thickness=20, angle=0.0, turn=1e-6, middle=128 + 128j):
    arc, radius = np.exp(1j * turn * np.linspace(-0.5, 0.5, 5))[:, None], length / turn
    points = 1j * (radius - (radius + np.array([thickness, -thickness]) / 2) * arc)
    return (middle + points * np.exp(1j * angle))[..., None].view(float)


def found(*bands, is_scored=True):
    maps = draw_maps(np.array(bands), np.full(len(bands), is_scored), 256, 256)
    return find_bands(maps[..., :MAPS].copy())[0], maps[..., MAPS]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.floats(90, 160), st.floats(10, 22), st.floats(-1.4, 1.4), st.sampled_from([1e-6, 1.5, -2])
)
def test_a_band_comes_back_from_its_maps(length, thickness, angle, turn):
    [back], _ = found(drawn := band(length, thickness, angle, turn))
    assert np.abs(back - drawn).max() < 4 + 0.2 * thickness


def test_words_of_ten_pixels_stay_apart_in_a_paragraph():
    middles = [40 + 43 * column + (50 + 13 * row) * 1j for column in range(4) for row in range(9)]
    assert len(found(*(band(40, 10, middle=middle) for middle in middles))[0]) == 36


@pytest.mark.parametrize(
    ("thickness", "is_scored", "weight"),
    [(20, False, 0), (5, True, 0), (80, True, 0), (110, True, 1)],
)
def test_what_is_unscored_or_of_the_wrong_size_is_not_taught_as_a_word(
    thickness, is_scored, weight
):
    bands, weights = found(band(200, thickness), is_scored=is_scored)
    assert not len(bands) and weights[32, 32] == weight
