from collection.target import Mix, Target


def one_attribute(quotas, collected=(), keeps_surplus=False):
    listed = {(value,): count for value, count in dict(collected).items()}
    return Target(Mix([quotas], keeps_surplus=keeps_surplus), listed, listed)
