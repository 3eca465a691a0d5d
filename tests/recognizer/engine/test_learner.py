from helpers import scores_of

from scenetext.recognizer.training.plan import make_plan
from scenetext.recognizer.training.recipe import load_recipe


def test_calibration_mends_an_overconfident_network_on_crops_that_it_did_not_see(
    digit_data, digit_model
):
    from scenetext.recognizer.engine.devices import Device
    from scenetext.recognizer.engine.learner import start_learner

    changes = {"train.init": str(digit_model), "train.data": [str(digit_data)]}
    plan = make_plan(load_recipe("finetune", changes))
    learner, data = start_learner(plan.record, plan.feed, Device()), plan.feed.validation
    last = learner.network.layers[-1]
    last.set_weights([3 * each for each in last.get_weights()])
    temperature, unseen = learner.temperature(data[:750]), data[750:]

    def excess(temperature):
        is_right, confidences = learner.objective.judge(
            scores_of(learner, unseen) / temperature, unseen
        )
        return confidences.mean() - is_right.mean()

    assert excess(1) > 0.025 and abs(excess(temperature)) < excess(1) / 2
