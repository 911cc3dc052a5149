from collections.abc import Mapping

from django.http import HttpResponseBase
from rest_framework.response import Response

from core.http.api import ApiView
from signals_app.services.masking import load_caller_mask


class ArchiveView(ApiView):
    """Serves every route that returns the archive's text, and masks it for `read` keys."""

    def call_handler(self, path_parameters: Mapping[str, str]) -> HttpResponseBase:
        response = super().call_handler(path_parameters)
        if isinstance(response, Response):
            response.data = load_caller_mask(self.caller).mask_recursively(response.data)
        return response
