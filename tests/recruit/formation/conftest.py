import pytest

from tests.recruit.formation.pools import community, english, index_of, posts_of


@pytest.fixture(scope="package")
def linker():
    return english()


@pytest.fixture(scope="package")
def posts():
    return posts_of(community())


@pytest.fixture(scope="package")
def ids(posts):
    return {post.author: post.person_id for post in posts}


@pytest.fixture(scope="package")
def index(tmp_path_factory, posts, linker):
    return index_of(tmp_path_factory.mktemp("index"), posts, linker, segments=2)


@pytest.fixture
def pool(tmp_path, linker):
    return lambda rows: index_of(tmp_path, posts_of(rows), linker)
