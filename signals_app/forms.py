"""Validation that the admin's and the contributor's forms share."""

from django import forms

from signals_app.formats.cells import is_plausible_year


class YearValidationForm(forms.BaseForm):
    def clean_year(self) -> int | None:
        """Reject an implausible year, unless it is unchanged: the API accepts any."""
        year: int | None = self.cleaned_data["year"]
        if year is not None and "year" in self.changed_data and not is_plausible_year(year):
            raise forms.ValidationError("Give a year in full, such as 1974, and not in the future.")
        return year
