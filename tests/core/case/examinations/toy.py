"""A whole examination in one module: it counts the bytes of a file, and remarks on an odd number."""

from grainscope.case.examinations.answers import Point, Question, State, Weight
from grainscope.case.examinations.contract import Examination
from grainscope.case.storage.kinds import RecordKind, declare


def count_again(case, record, progress):
    if (size := len(case.exhibits.data(record.exhibit))) != record.facts["bytes"]:
        yield f"There were {record.facts['bytes']} bytes, and now there are {size}."


COUNT = declare("byte_count", RecordKind("a count of bytes", replay=count_again, disputable=True, automatic=True))


class Toy(Examination):
    key = "toy"
    doing = "Counting bytes"

    def follow_up(self, case, progress, jobs):
        for each in case.exhibits.all():
            if not case.records.get(COUNT, str(each.id)):
                facts, summary = {"bytes": len(case.exhibits.data(each.id))}, f"Bytes of {each.label} counted"
                case.records.add(COUNT, facts, summary, exhibit=each.id, key=str(each.id))

    def points(self, scope):
        for exhibit, (record,) in scope.records(COUNT).items():
            if record.facts["bytes"] % 2:
                said = "Odd size", "The file has an odd number of bytes.", "Half of all files have."
                yield exhibit, Point(Question.HISTORY, State.FOUND, *said, Weight.SIGN, records=((COUNT, record.key),))
