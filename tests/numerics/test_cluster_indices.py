from loadstone.numerics.cluster_indices import elbow


def test_the_elbow():
    assert elbow([2, 3, 4, 5, 6], [500, 300, 200, 180, 170]) == 4
