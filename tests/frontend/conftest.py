import pytest
from bs4 import BeautifulSoup
from django.test import Client


def words(element):
    return " ".join(element.get_text(" ").split())


class Page:
    """A response, read as a person would read it."""

    def __init__(self, response):
        self.response, self.status = response, response.status_code
        self.html = BeautifulSoup(b"" if response.streaming else response.content, "html.parser")

    @property
    def text(self):
        return words(self.html.main)

    def texts(self, selector):
        return [words(element) for element in self.html.select(selector)]

    def attributes(self, selector, name):
        return [element[name] for element in self.html.select(selector)]

    def table(self, label):
        """The cells of the body's rows, or None if there is no such table."""
        table = self.html.find(class_="table", attrs={"aria-label": label})
        return table and [[words(cell) for cell in row(["th", "td"])] for row in table.select("tbody tr")]

    def link(self, text):
        [address] = {link["href"] for link in self.html("a") if words(link) == text}
        return address

    def form_values(self):
        """What a browser would send for the page's form, left as it is."""
        form = self.html.main.form
        inputs = [one for one in form("input") if one.get("type") != "radio" or one.has_attr("checked")]
        areas = {area["name"]: area.text.removeprefix("\n") for area in form("textarea")}
        return {one["name"]: one.get("value", "") for one in inputs} | areas


def _client(user):
    client = Client()
    if user:
        client.force_login(user)
    return client


@pytest.fixture
def visit(db):
    """`visit(path, user, **query)`. Without a user, as an anonymous reader."""
    return lambda path, user=None, **query: Page(_client(user).get(path, query))


@pytest.fixture
def send(db):
    """`send(path, user, **fields)` posts a form, and follows its redirect."""
    return lambda path, user=None, **fields: Page(_client(user).post(path, fields, follow=True))
