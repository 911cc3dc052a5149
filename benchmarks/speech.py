"""Word error rate and speed of the speech models, and memory over a long recording.

python -m benchmarks.speech --data DIR [--models openai/whisper-tiny ...]
python -m benchmarks.speech --hours 3

DIR holds recordings, each beside a .txt of the same name with its reference transcript.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

import av
import django
import numpy as np
from django.conf import settings
from rapidfuzz.distance import Levenshtein

from core import speech
from core.speech import audio, whisper
from tests.support.instance import Instance

SAMPLE = Path(__file__).parents[1] / "tests" / "speech" / "interview.ogg"
SAMPLE_RATE = 16_000


def normalize_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower().replace("'", "").replace("’", ""))


def decode_audio(path: Path) -> np.ndarray:
    """faster-whisper 1.2's own function raises TypeError with av 19."""
    with path.open("rb") as file:
        return np.concatenate(
            [frame.to_ndarray()[0] for frame in audio.iter_frames(file, SAMPLE_RATE)]
        )


def measure_word_error_rate(directory: Path, model: str) -> None:
    settings.SPEECH_MODEL = model
    whisper_model = whisper.get_model()
    for path in sorted(entry for entry in directory.iterdir() if speech.is_recording(entry.name)):
        reference = normalize_words(path.with_suffix(".txt").read_text())
        start_time = time.process_time()
        with path.open("rb") as file:
            chunks = list(speech.transcribe(file))
        cpu_seconds, start_time = time.process_time() - start_time, time.process_time()
        segments, _ = whisper_model.transcribe(decode_audio(path), vad_filter=True)
        baseline_text = "".join(segment.text for segment in segments)
        baseline_seconds = time.process_time() - start_time
        hypothesis = "".join(word.text for chunk in chunks for word in chunk.words)
        error_rates = [
            Levenshtein.distance(reference, normalize_words(t)) / len(reference)
            for t in (hypothesis, baseline_text)
        ]
        print(
            f"{model} {path.name} ({chunks[-1].end:.0f} s, {len(reference)} words): word error "
            f"{error_rates[0]:.1%}, {cpu_seconds / chunks[-1].end:.2f} CPU-seconds a second; "
            f"faster-whisper alone {error_rates[1]:.1%}, {baseline_seconds / chunks[-1].end:.2f}",
            flush=True,
        )


def write_recording(path: Path, minutes: int, speech_every: int) -> None:
    silence = np.zeros(60 * SAMPLE_RATE, np.float32)
    speech_minute = silence.copy()
    sample = decode_audio(SAMPLE)
    speech_minute[: len(sample)] = sample
    with av.open(str(path), "w") as output:
        stream = output.add_stream("flac", rate=SAMPLE_RATE, layout="mono")
        for minute in range(minutes):
            samples = silence if minute % speech_every else speech_minute
            frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
            frame.rate = SAMPLE_RATE
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))


def measure_peak_megabytes(directory: Path, minutes: int, speech_every: int) -> float:
    """Return the peak RSS of `import_sources` on a recording of `minutes`."""
    path = directory / f"{minutes}.flac"
    write_recording(path, minutes, speech_every)
    model = str(whisper.resolve_model_directory(allow_download=True))
    instance = Instance(directory / "home", SOUNDINGS_SPEECH_MODEL=model)
    instance.run("init")
    command = [*instance.program, "import_sources", str(path), "--account=family"]
    with subprocess.Popen(command, env=instance.env, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError("The import failed.")
    print(f"{minutes} minutes: {usage.ru_maxrss / 1000:.0f} MB, {usage.ru_utime:.0f} CPU-seconds")
    return usage.ru_maxrss / 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--models", nargs="+", default=["openai/whisper-tiny"])
    parser.add_argument("--hours", type=float, default=3, help="Without --data.")
    parser.add_argument("--speech-every", type=int, default=6, help="Minutes; the rest is silent.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        os.environ.update(DJANGO_SETTINGS_MODULE="config.settings", SOUNDINGS_HOME=directory)
        django.setup()
        for model in options.models if options.data else ():
            measure_word_error_rate(options.data, model)
        if not options.data:
            settings.SPEECH_MODEL = options.models[0]
            short_peak, long_peak = (
                measure_peak_megabytes(Path(directory), round(minutes), options.speech_every)
                for minutes in (options.hours * 6, options.hours * 60)
            )
            print(f"Ten times the length takes {long_peak / short_peak:.2f} times the memory.")


if __name__ == "__main__":
    main()
