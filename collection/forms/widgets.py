from django import forms


def textarea(rows: int, placeholder: str = "") -> forms.Textarea:
    return forms.Textarea({"rows": rows, "placeholder": placeholder})


def text_input(placeholder: str) -> forms.TextInput:
    return forms.TextInput({"placeholder": placeholder})
