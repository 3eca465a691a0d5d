"""Everything that needs Keras. Importing this package prepares and imports the backend."""

from recognizer.training.backend import import_keras

import_keras()
