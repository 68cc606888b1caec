"""Every study, by name. A line here gives it a command and a place in `study.toml` and model files."""

from loadstone.studies.components.spec import COMPONENTS
from loadstone.studies.confirm.spec import CONFIRM
from loadstone.studies.factors.spec import FACTORS
from loadstone.studies.index.spec import INDEX
from loadstone.studies.predict.spec import PREDICT
from loadstone.studies.recommend.spec import RECOMMEND
from loadstone.studies.segment.spec import SEGMENT

STUDIES = {study.name: study for study in (SEGMENT, COMPONENTS, FACTORS, CONFIRM, INDEX, PREDICT, RECOMMEND)}
