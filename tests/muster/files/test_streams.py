import bz2
import gzip
import io
import lzma
import random
import zipfile
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from muster.errors import MusterError
from muster.files import limits
from muster.files.streams import BLOCK, as_stream, open_file, open_files, zstd
from muster.files.text import text_lines

CONTENT = random.Random(1).randbytes(3000).hex().encode()


@contextmanager
def open_bytes(path):
    with open_file(path) as file, as_stream(file.blocks()) as stream:
        yield stream


def zipped(content, names=("posts.csv",)):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, content)
    return buffer.getvalue()


def zstd_with_checksum(content):
    """The `zstd` command adds one by default. Without it, not all damage can be detected."""
    return zstd.compress(content, options={zstd.CompressionParameter.checksum_flag: 1})


PACKERS = [gzip.compress, bz2.compress, lzma.compress, zstd.compress, zipped]


def read(path, content):
    path.write_bytes(content)
    with open_bytes(path) as stream:
        return stream.read()


def decode(path, content):
    path.write_bytes(content)
    with open_file(path) as file:
        return "".join(text_lines(file))


@pytest.mark.parametrize("pack", [bytes, *PACKERS])
def test_compression_is_recognised_by_content(tmp_path, pack):
    assert read(tmp_path / "upload", pack(CONTENT)) == CONTENT


@pytest.mark.parametrize("pack", PACKERS[:4])
def test_joined_parts_are_all_read(tmp_path, pack):
    assert read(tmp_path / "upload", pack(b"one ") + pack(b"two")) == b"one two"


@pytest.mark.parametrize("pack", PACKERS)
@pytest.mark.parametrize("kept", [12, 1000, -3])
def test_a_cut_off_file_is_named_as_such(tmp_path, pack, kept):
    with pytest.raises(MusterError, match="upload is cut off"):
        read(tmp_path / "upload", pack(CONTENT)[:kept])


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zstd_with_checksum, zipped])
def test_a_damaged_byte_is_refused_unless_the_content_is_unharmed(tmp_path, pack):
    packed = pack(CONTENT)
    for place in [*range(8, 60), *range(len(packed) - 90, len(packed))]:
        with suppress(MusterError):
            assert read(tmp_path / "upload", packed[:place] + b"\xff" + packed[place + 1 :]) == CONTENT


@pytest.mark.parametrize("pack", [gzip.compress, zstd.compress, zipped])
def test_a_decompression_bomb_is_refused_before_its_first_byte(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", 1_000_000)
    (tmp_path / "upload").write_bytes(pack(b"\n" * 3_000_000))
    with pytest.raises(MusterError, match="300 times its size"), open_bytes(tmp_path / "upload") as stream:
        stream.read(1)


def test_the_unpacked_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", len(CONTENT) - 1)
    with pytest.raises(MusterError, match="more than the limit"):
        read(tmp_path / "upload", gzip.compress(CONTENT))


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 100)
    (tmp_path / "long").write_text("short\n" + "x" * 500)
    with open_file(tmp_path / "long") as file, pytest.raises(MusterError, match="line 2: one record"):
        list(text_lines(file))


def test_a_zip_cannot_write_outside_its_folder_and_hidden_members_are_skipped(tmp_path):
    path = tmp_path / "inner" / "upload.zip"
    path.parent.mkdir()
    path.write_bytes(zipped(b"text", ["../outside.csv", "__MACOSX/._a.csv", ".DS_Store", "a/.git/b"]))
    with open_files(path) as files:
        assert [b"".join(file.blocks()) for file in files] == [b"text"]
    assert list(tmp_path.iterdir()) == [path.parent]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"7z\xbc\xaf'\x1c", "7z"), (b"%PDF-1.7", "PDF"), (zipped(b"x", "ab"), "holds 2 files")],
)
def test_other_kinds_of_file_are_named(tmp_path, content, cause):
    with pytest.raises(MusterError, match=cause):
        read(tmp_path / "upload", content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(MusterError, match="no file absent"), open_bytes(tmp_path / "absent"):
        pass


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    "word", ["Café", "Zoë’s “naïve” crêpe – £5", "Åsa Öberg", "Fië Gödö-Giçvödü", "a\xa0b"]
)
@pytest.mark.parametrize("plain_lines", [20, BLOCK // 40])
def test_every_usual_encoding_gives_the_same_text(tmp_path, encoding, word, plain_lines):
    text = "ann,A grey heron stood in the reeds this morning\n" * plain_lines + word + "\n"
    assert decode(tmp_path / "text", text.encode(encoding)) == text


@given(text=st.text().filter(lambda text: not text.startswith("\ufeff")))
def test_utf8_is_always_read_as_utf8(tmp_path_factory, text):
    assert decode(tmp_path_factory.getbasetemp() / "text", text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(4))
def test_a_character_may_straddle_blocks(tmp_path, encoding, shift):
    text = "x" * shift + "日本語😀é" * (BLOCK // 6)
    assert decode(tmp_path / "text", text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("encoding", "post"),
    [
        ("cp1250", "Dziś widziałem czaplę nad rzeką, łowiła ryby."),
        ("cp1250", "Dnes jsem viděl u řeky volavku, která lovila ryby."),
        ("cp1250", "Az őszi erdőben gyönyörű madarakat láttam."),
        ("cp1251", "Сегодня я видел цаплю у реки, она ловила рыбу."),
        ("cp1253", "Σήμερα είδα έναν ερωδιό στο ποτάμι."),
        ("cp1254", "Bugün nehir kıyısında bir balıkçıl gördüm, çok şaşırdım."),
        ("cp932", "今日は川でサギを見ました。とてもきれいでした。"),
        ("gbk", "今天我在河边看到了一只苍鹭，它正在捕鱼。"),
        ("cp949", "오늘 강가에서 왜가리를 보았습니다."),
        ("utf-16-le", "Café"),
    ],
)
@pytest.mark.parametrize("rows", [1, BLOCK // 15])
def test_other_code_pages_are_read(tmp_path, encoding, post, rows):
    text = "author;text\n" + f"ann;{post}\n" * rows
    assert decode(tmp_path / "text", text.encode(encoding)) == text


@pytest.mark.parametrize("word", ["Søren", "José Muñoz", "£5", "crème", "São Paulo"])
def test_a_file_with_one_accented_word_is_read_as_cp1252(tmp_path, word):
    text = "author,text\n" + "ann,A grey heron stood in the reeds this morning\n" * 200 + word + "\n"
    assert decode(tmp_path / "text", text.encode("cp1252")) == text


def test_in_a_chosen_encoding_a_broken_character_spoils_only_itself(tmp_path):
    (tmp_path / "text").write_bytes("José,café crème\nZoë,naïve".encode() + b"\xe2\x80\n")
    with open_file(tmp_path / "text") as file:
        assert "".join(text_lines(replace(file, encoding="utf-8"))) == "José,café crème\nZoë,naïve\ufffd\n"


def test_what_is_not_text_is_refused(tmp_path):
    with pytest.raises(MusterError, match="not text in a known encoding"):
        decode(tmp_path / "text", random.Random(1).randbytes(3000))
