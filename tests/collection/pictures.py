import io

from PIL import Image, ImageDraw


def picture(kind="PNG", size=(240, 80), **options):
    image, content = Image.new("RGB", size, "white"), io.BytesIO()
    ImageDraw.Draw(image).regular_polygon((40, 40, 32), 3, fill="#b45309")
    ImageDraw.Draw(image).text((80, 22), "Aves del Sur", fill="black", font_size=26)
    image.save(content, kind, **options)
    return content.getvalue()
