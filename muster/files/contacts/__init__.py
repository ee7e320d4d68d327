"""Names and e-mail addresses, as people paste them and as spreadsheets and mail programs save them."""

from muster.files.contacts.entries import Contact, has_address
from muster.files.contacts.reading import contacts_in_file, contacts_in_text
