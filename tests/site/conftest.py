from tests.lab.conftest import browser, playwright, site

__all__ = ["browser", "playwright", "site"]
