"""A campaign in Spanish and one in Arabic, answered on a phone."""

from datetime import date

from playwright.sync_api import expect

from collection.services.campaigns import campaigns
from tests.browser.conftest import PHONE, inspect
from tests.collection.campaigning import TEN_CENTS, add_listed, fresh, hire, named, say, start
from tests.collection.pictures import picture


def send(phone, label, name, value, button):
    phone.get_by_label(label, exact=True).fill(name)
    phone.get_by_label(value).check()
    phone.get_by_role("button", name=button).click()


def test_a_bird_club_asks_in_spanish_with_its_own_words_logo_and_colour(page, new_page, actor):
    habitats = {"Bosque": 1, "Costa": 1}
    campaign = start(actor, noun="un ave", attribute="hábitat", target=habitats, size=2, reward=TEN_CENTS)
    campaigns.set_open_link(actor, campaign, places=5)
    page.goto(f"{campaign.get_absolute_url()}edit/")
    page.get_by_label("A picture for the logo").set_input_files(
        {"name": "logo.jpg", "mimeType": "image/jpeg", "buffer": picture("JPEG")}
    )
    page.get_by_role("button", name="Upload the logo").click()
    expect(page.get_by_alt_text("The present logo")).to_be_visible()
    page.get_by_label("Workers' language").select_option("Spanish")
    page.locator("details", has=page.get_by_label("Your own question")).locator("summary").click()
    for label, text in {
        "Instructions": "Solo aves **silvestres**.\n\n- Sin mascotas\n- Mira [la guía](https://club.example)",
        "Your own question": "¿Qué ave has visto este invierno?",
        "Label of the name box": "Especie",
        "Extra consent text": "La lista saldrá en el boletín del club.",
        "Thanks": "¡Nos vemos **el sábado** en la laguna!",
        "Accent colour": "#ffcc00",
    }.items():
        page.get_by_label(label).fill(text)
    expect(page.locator(".preview link")).to_be_attached()
    expect(page.locator(".preview")).to_contain_text("No se me ocurre nada")
    inspect(page, "spanish-form")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved.")).to_be_visible()

    phone = new_page(viewport=PHONE)
    phone.goto(fresh(campaign).open_link)
    inspect(phone, "spanish-consent")
    phone.get_by_label("Tu correo").fill("ana@club.example")
    phone.get_by_role("button", name="Acepto").click()
    send(phone, "Especie", "Mrilo", "Bosque", "Enviar")
    expect(phone.get_by_role("status")).to_contain_text("ya está en la lista")
    inspect(phone, "spanish-question")
    phone.get_by_role("link", name="Ver o corregir").click()
    inspect(phone, "spanish-answers")
    phone.get_by_role("link", name="Corregir").click()
    inspect(phone, "spanish-correction")
    send(phone, "Especie", "Mirlo", "Bosque", "Guardar")
    send(phone, "Especie", "Gaviota", "Costa", "Enviar")
    expect(phone.get_by_text("en la laguna")).to_be_visible()
    inspect(phone, "spanish-thanks")
    assert named(campaign) == ["Gaviota", "Mirlo"]
    assert not phone.context.cookies()


def test_a_campaign_in_arabic_reads_from_right_to_left_and_needs_no_script(new_page, actor):
    words = {"noun": "طائر", "attribute": "الموطن", "target": {"الصحراء": 1, "الساحل": 1}, "language": "ar"}
    terms = {"size": 20, "reward": TEN_CENTS, "closes_on": date(2999, 3, 1), "accent": "#001a66"}
    campaign = start(actor, **words, **terms, instructions="الطيور **البرية** فقط:\n\n1. لا طيور أقفاص")
    say(hire(campaign), "الحمامة", "الساحل")
    [worker] = add_listed(actor, campaign, "huda@club.example")

    phone = new_page(viewport=PHONE)
    phone.goto(worker.path)
    expect(phone.locator("html")).to_have_attribute("dir", "rtl")
    inspect(phone, "arabic-consent")
    phone.get_by_role("button", name="أوافق").click()
    send(phone, "الاسم", "Falco cherrug (Saker)", "الصحراء", "إرسال")
    inspect(phone, "arabic-question")
    send(phone, "الاسم", "حمامات", "الساحل", "إرسال")
    expect(phone.get_by_role("heading", name="هل تقصد")).to_be_visible()
    inspect(phone, "arabic-compare")
    phone.get_by_role("link", name="عرض إجاباتك").click()
    inspect(phone, "arabic-answers")

    plain = new_page(viewport=PHONE, java_script_enabled=False)
    plain.goto(worker.answers_path)
    plain.get_by_role("link", name="تصحيح").click()
    send(plain, "الاسم", "الصقر الحر", "الصحراء", "حفظ")
    expect(plain.get_by_role("status")).to_contain_text("الصقر الحر")
