from django.conf import settings
from django.core.management.base import CommandError

from core.nlp.models import catalogue, hub
from core.operations.commands import SoundingsCommand
from core.speech import whisper


class Command(SoundingsCommand):
    help = "Download, verify and repair the local models."
    needs_database = False

    def handle(self, **options: object) -> None:
        if settings.LOCAL_MODELS == "off":
            raise CommandError("SOUNDINGS_LOCAL_MODELS is off. Set it to auto or to a directory.")
        for model in catalogue.ALL_MODELS:
            self.stdout.write(f"{model.repository}: {hub.fetch(model).onnx_file.parent}")
        if whisper.is_available():
            self.stdout.write(f"{whisper.get_model_name()}: {whisper.fetch_model()}")
