"""Everything that needs Keras. Importing this package prepares and imports the backend."""

from scenetext.recognizer.engine.backend import import_keras

import_keras()
