"""The requester's own words, logo and colour on workers' pages."""

import io
import itertools

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from collection.presentation import accents
from collection.presentation.markdown import markdown_html
from collection.services.campaigns import logos, trials
from muster.errors import MusterError
from muster.files import images
from tests.collection.app.test_worker_pages import agree
from tests.collection.campaigning import crowd_of, edit, fresh, hire, say, start
from tests.collection.pictures import picture


def test_workers_read_the_requesters_words_as_text(actor, client):
    words = {name: f"<{name}>" for name in ("question", "name_label", "extra_consent", "thanks")}
    campaign = start(actor, crowd_of(actor.workspace, 1), size=2, **words)
    worker = campaign.workers.get()
    assert "&lt;extra_consent&gt;" in client.get(worker.path).text
    page = agree(client, worker.path).text
    assert "<h1>&lt;question&gt;" in page
    assert "<label>&lt;name_label&gt;" in page
    assert worker.consents.get().text.endswith("<extra_consent>")
    say(worker, "Giant")
    assert "&lt;thanks&gt;" not in client.get(worker.path).text
    say(worker, "Tron", "1980s")
    assert "&lt;thanks&gt;" in client.get(worker.path).text


def test_new_consent_text_is_put_to_those_who_had_agreed(actor):
    campaign = start(actor)
    worker = hire(campaign)
    edit(actor, campaign, thanks="Thanks!")
    assert fresh(worker).consented
    edit(actor, campaign, extra_consent="We sell the list.")
    assert not fresh(worker).consented


def test_markdown_gives_emphasis_lists_and_links():
    html = markdown_html("# Rules\n**Wild** birds\nonly\n\n- See [the guide](https://club.example/a?b&c)")
    assert "<h2>Rules</h2>\n<p><strong>Wild</strong> birds<br />\nonly</p>" in html
    assert '<a href="https://club.example/a?b&amp;c" target="_blank" rel="noopener noreferrer">' in html


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x>",
        "![a](https://club.example/a.png)",
        "![a][b]\n\n[b]: https://club.example/a.png",
        "[a](javascript:alert(1)) <javascript:alert(1)> [b](data:image/png;base64,AAAA) [c](../stop/)",
    ],
)
def test_markdown_gives_no_raw_html_image_or_other_kind_of_link(text):
    html = markdown_html(text).replace('<a href="https://', "")
    assert not any(tag in html for tag in ("<script", "<img", "<a "))


def test_any_accent_becomes_legible_and_one_that_is_stays():
    assert accents.contrast("#767676", "#ffffff") == pytest.approx(4.54, abs=0.01)
    for channels in itertools.product(("00", "40", "80", "ff"), repeat=3):
        for background in (accents.LIGHT_BACKGROUND, accents.DARK_BACKGROUND):
            shade = accents.legible_on(background, "#" + "".join(channels))
            assert accents.contrast(shade, background) >= 4.5
    assert accents.legible_on(accents.LIGHT_BACKGROUND, "#7c2d12") == "#7c2d12"


def test_an_accent_must_be_a_colour(actor):
    with pytest.raises(MusterError, match="colour"):
        start(actor, accent="red;}")


@pytest.mark.parametrize("kind", images.FORMATS)
def test_a_logo_is_redrawn_small_with_nothing_else_of_its_file(actor, client, kind):
    campaign, exif = start(actor), Image.Exif()
    exif[0x013B] = "Photographer"
    trial = trials.begin(actor, campaign)
    logos.set_logo(actor, campaign, SimpleUploadedFile("a", picture(kind, (1440, 100), exif=exif) + b"Tail"))
    assert all(campaign.logo_path in client.get(each.path).text for each in (hire(campaign), trial))
    png = client.get(campaign.logo_path).content
    assert Image.open(io.BytesIO(png), formats=["PNG"]).size == (720, 50)
    assert not any(text in png for text in (b"Photographer", b"Tail"))
    path = campaign.logo_path
    logos.remove_logo(actor, campaign)
    assert client.get(path).status_code == 404
    assert "<img" not in client.get(trial.path).text


@pytest.mark.parametrize(
    "content", [b"", b"<svg/>", picture()[:200], picture("TIFF"), picture(size=(300, 99))], ids=len
)
def test_a_file_that_is_no_fit_picture_leaves_the_logo_as_it_was(actor, monkeypatch, content):
    monkeypatch.setattr(images, "MOST_PIXELS", 20_000)
    campaign = start(actor)
    logos.set_logo(actor, campaign, SimpleUploadedFile("a.png", picture()))
    with pytest.raises(MusterError, match="picture"):
        logos.set_logo(actor, campaign, SimpleUploadedFile("a.png", content))
    assert fresh(campaign).logo_digest == campaign.logo.digest


def test_a_logo_with_sixteen_bits_of_grey_stays_grey():
    file = io.BytesIO()
    Image.new("I;16", (4, 4), 100 * 256).save(file, "PNG")
    redrawn = Image.open(io.BytesIO(images.as_small_png(file.getvalue(), (9, 9))))
    assert redrawn.getpixel((0, 0)) == (100, 100, 100, 255)


def test_a_logo_with_damaged_metadata_gets_a_clear_error():
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "abc"
    # The tag of the camera's make becomes that of the picture's width, which must be a number.
    damaged = picture("JPEG", exif=exif).replace(b"\x01\x0f\x00\x02", b"\x01\x00\x00\x02")
    with pytest.raises(MusterError, match="picture"):
        images.as_small_png(damaged, (9, 9))
