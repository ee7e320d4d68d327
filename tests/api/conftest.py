from tests.muster.api.conftest import api, api_as

__all__ = ["api", "api_as"]
