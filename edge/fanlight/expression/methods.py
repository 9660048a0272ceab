"""The theses' classifiers, by the name that `--method` takes."""

from fanlight.expression.classifier import Classifier
from fanlight.expression.evidence import Evidence
from fanlight.expression.pyramid import Pyramid
from fanlight.expression.regions import Regions
from fanlight.expression.robust_coding import RobustCoding
from fanlight.expression.wld_hog import WldHog

METHODS: dict[str, type[Classifier]] = {
    "wld-hog": WldHog,
    "pwld": Pyramid,
    "evidence": Evidence,
    "regions": Regions,
    "robust-coding": RobustCoding,
}
