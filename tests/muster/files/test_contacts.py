import openpyxl
import pytest

from muster.files.contacts import contacts_in_file, contacts_in_text

ANA, BO = ("Ana García", "ana@club.example"), ("Bo Lee", "bo@club.example")


def read(text):
    return [(each.name, each.address) for each in contacts_in_text(text)]


@pytest.mark.parametrize("between", ["\n", "\r\n", "\r", ", ", ",", "; ", " ", "\t", " | ", " and ", ",\n\n"])
@pytest.mark.parametrize(
    "entry", ["{} <{}>", '"{}" <{}>', "'{}' <{}>", "{} ({})", "{} {}", "{} - {}", "{}: {}", "{} [mailto:{}]"]
)
def test_any_usual_entry_with_any_separator(entry, between):
    assert read(entry.format(*ANA) + between + entry.format(*BO)) == [ANA, BO]


@pytest.mark.parametrize(
    "text",
    [
        "Ana García\tana@club.example\nBo Lee\tbo@club.example",
        "ana@club.example;Ana García;Madrid\nbo@club.example;Bo Lee;Leeds",
        "1\tAna\tGarcía\t600 123 456\tana@club.example\tMadrid\n2\tBo\tLee\t\tbo@club.example\tLeeds",
        "ana@club.example (Ana García), bo@club.example (Bo Lee)",
        "To: Ana García <ana@club.example>\nCc: Bo Lee <bo@club.example>",
        "To: Ana García <ana@club.example>, Bo\n Lee <bo@club.example>",
        "Ana García\n <ana@club.example>, Bo Lee\n <bo@club.example>",
        "Ana García\nana@club.example\n\nBo Lee\nbo@club.example\n",
        "1. Ana García, ana@club.example.\n2. Bo Lee, bo@club.example.",
        "- [Ana García](mailto:ana@club.example)\n- [Bo Lee](mailto:bo@club.example)",
        "=?utf-8?q?Ana_Garc=C3=ADa?= <ana@club.example>, Bo\xa0Lee <\u202abo＠club.example\u202c>",
        "Socios 2026\n\nN.º;Apellidos;Nombre;Correo electrónico\n1;García;Ana;ana@club.example\n"
        "2;Lee;Bo;bo@club.example",
        "Nom,Prénom,Ville,Courriel\nGarcía,Ana,Paris,ana@club.example\nLee,Bo,Lyon,bo@club.example",
        "الاسم\tالبريد الإلكتروني\nAna García\tana@club.example\nBo Lee\tbo@club.example",
        "Added by,Name,E-mail 1 - Type,E-mail 1 - Value,E-mail 2 - Value\n"
        "x@club.example,Ana García,Home,ana@club.example,a@work.example\n,Bo Lee,,,bo@club.example",
        "| Name | Email |\n| Ana García | ana@club.example |\n| Bo Lee | bo@club.example |",
        "BEGIN:VCARD\nFN;ENCODING=QUOTED-PRINTABLE:Ana Garc=C3=ADa\nEMAIL;TYPE=HOME:ana@club.example\n"
        "EMAIL:a@work.example\nEND:VCARD\nBEGIN:VCARD\nitem1.EMAIL:bo@club.\n example\nFN:Bo Lee\nEND:VCARD",
    ],
)
def test_lists_as_people_keep_them(text):
    assert read(text) == [ANA, BO]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("García, Ana <a@x.org>; Lee, Bo <b@x.org>", [("García, Ana", "a@x.org"), ("Lee, Bo", "b@x.org")]),
        ('"García, Ana",a@x.org', [("García, Ana", "a@x.org")]),
        ("Name,Email\nGarcía, Ana,a@x.org", [("García Ana", "a@x.org")]),
        ("a@x.org, Bo <b@x.org>, c@x.org", [("", "a@x.org"), ("Bo", "b@x.org"), ("", "c@x.org")]),
        ("'a@x.org'; 'b@x.org'/c@x.org", [("", "a@x.org"), ("", "b@x.org"), ("", "c@x.org")]),
        ('"old@x.org" <new@x.org>, b@x.org <b@x.org>', [("", "new@x.org"), ("", "b@x.org")]),
        ("Pat O'Brien o'brien+birds@x.org", [("Pat O'Brien", "o'brien+birds@x.org")]),
        ("Email,Town\na@x.org,Leeds", [("", "a@x.org")]),
        ("Email\na@x.org", [("", "a@x.org")]),
        ("Ana\t@ana@social.example\thttps://social.example/@ana\ta@x.org", [("Ana", "a@x.org")]),
        ("Mail list, 2026\na@x.org, b@x.org, c@x.org", [("", "a@x.org"), ("", "b@x.org"), ("", "c@x.org")]),
    ],
)
def test_names_stay_with_their_own_addresses(text, expected):
    assert read(text) == expected


def test_what_cannot_be_read_is_kept_with_its_line_and_never_cut_to_another_address():
    found = contacts_in_text("Ana a@x.org\n\nBo Lee\nJosé josé@x.org\nCy cy@gmail,com")
    assert found[1:] == [(3, "Bo Lee", ""), (4, "José", "josé@x.org"), (5, "Cy", "cy@gmail")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_in_another_encoding(tmp_path, encoding):
    (path := tmp_path / "club.csv").write_text("Nombre;Correo\r\n{};{}\r\n".format(*ANA), encoding)
    assert contacts_in_file(path) == [(2, *ANA)]


@pytest.mark.parametrize("header", [[], [("Name", "Email")]])
def test_only_the_first_sheet_with_addresses_is_read(tmp_path, header):
    book = openpyxl.Workbook()
    for title, rows in {"Members": [*header, ANA], "Former members": [BO]}.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "club.xlsx")
    assert [each[1:] for each in contacts_in_file(tmp_path / "club.xlsx")] == [ANA]
