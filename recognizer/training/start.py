"""A learner with the weights that it starts from: random, inherited or pre-trained."""

from recognizer.description import Description, model_folder
from recognizer.feed import Feed
from recognizer.training.devices import Device
from recognizer.training.learner import Learner
from recognizer.training.store import inherit_weights


def start_learner(description: Description, feed: Feed, device: Device) -> Learner:
    learner, settings = Learner(description, device), description.recipe.train
    if settings.init:
        inherit_weights(
            learner.network, description, model_folder(settings.init, description.words)
        )
    elif settings.pretrain_epochs:
        from recognizer.classic.rbm import pretrain

        pretrain(learner.network, description, feed)
    return learner
