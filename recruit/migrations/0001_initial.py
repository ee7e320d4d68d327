import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import recruit.models.people


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
        ("workspaces", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Fetch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "network",
                    models.CharField(
                        choices=[("mastodon", "Mastodon"), ("bluesky", "Bluesky")], max_length=10
                    ),
                ),
                ("request", models.JSONField(default=dict)),
                ("sealed_secret", models.TextField(blank=True, editable=False)),
                ("cursor", models.JSONField(blank=True, null=True)),
                (
                    "job",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="jobs.job"
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "fetches",
            },
        ),
        migrations.CreateModel(
            name="Import",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "Under way"),
                            ("paused", "Needs an answer"),
                            ("done", "Done"),
                            ("failed", "Failed"),
                            ("cancelled", "Cancelled"),
                            ("undone", "Undone"),
                        ],
                        default="running",
                        max_length=10,
                    ),
                ),
                (
                    "settled",
                    models.BooleanField(
                        default=True, help_text="Whether posts and counts agree with the state."
                    ),
                ),
                (
                    "request",
                    models.JSONField(
                        blank=True, default=dict, help_text="What to read, how, and into which pool."
                    ),
                ),
                (
                    "question",
                    models.JSONField(blank=True, default=dict, help_text="What the files leave unclear."),
                ),
                ("error", models.TextField(blank=True)),
                ("added", models.PositiveIntegerField(default=0)),
                ("skipped", models.PositiveIntegerField(default=0)),
                (
                    "report",
                    models.JSONField(
                        blank=True, default=list, help_text="Reasons and line numbers, never content."
                    ),
                ),
                ("notes", models.JSONField(blank=True, default=list)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "fetch",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="imports",
                        to="recruit.fetch",
                    ),
                ),
                (
                    "job",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imports",
                        to="workspaces.workspace",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FetchedRecord",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=10)),
                ("author_id", models.TextField(blank=True)),
                ("fields", models.JSONField()),
                (
                    "origin",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="fetched",
                        to="recruit.import",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Pool",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("language", models.CharField(default="en", max_length=10)),
                (
                    "pipeline",
                    models.CharField(blank=True, help_text="An installed spaCy pipeline.", max_length=100),
                ),
                (
                    "embedding_model",
                    models.CharField(blank=True, help_text="One of MUSTER_EMBEDDING_MODELS.", max_length=500),
                ),
                (
                    "wordnet",
                    models.BooleanField(
                        default=True, help_text="Whether to use it, if the pool is in English."
                    ),
                ),
                (
                    "manifest",
                    models.JSONField(blank=True, default=dict, help_text="The index that is being served."),
                ),
                (
                    "departed",
                    models.JSONField(
                        blank=True,
                        default=list,
                        help_text="Ids of people who are gone, but may still be in index files.",
                    ),
                ),
                ("post_count", models.PositiveIntegerField(default=0)),
                ("person_count", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pools",
                        to="workspaces.workspace",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Person",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source", models.CharField(blank=True, max_length=255)),
                ("author_id", models.CharField(max_length=255)),
                ("name", models.TextField(blank=True)),
                ("handle", models.TextField(blank=True)),
                ("url", models.TextField(blank=True)),
                ("email", models.TextField(blank=True)),
                ("opted_out", models.BooleanField(default=False)),
                (
                    "pseudonym",
                    models.CharField(
                        default=recruit.models.people.new_pseudonym, editable=False, max_length=16
                    ),
                ),
                (
                    "post_count",
                    models.PositiveIntegerField(default=0, help_text="Unfinished imports do not count."),
                ),
                (
                    "pool",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="people",
                        to="recruit.pool",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "people",
            },
        ),
        migrations.CreateModel(
            name="LiveGraph",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "service",
                    models.CharField(choices=[("wikidata", "Wikidata"), ("google", "Google")], max_length=10),
                ),
                (
                    "contact",
                    models.CharField(blank=True, help_text="Sent in the User-Agent header.", max_length=200),
                ),
                ("sealed_key", models.TextField(blank=True, editable=False)),
                (
                    "folder",
                    models.CharField(
                        blank=True, help_text="Empty while nothing has been found.", max_length=50
                    ),
                ),
                (
                    "pool",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="live_graphs",
                        to="recruit.pool",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.AddField(
            model_name="import",
            name="pool",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="imports",
                to="recruit.pool",
            ),
        ),
        migrations.AddField(
            model_name="fetch",
            name="pool",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="fetches", to="recruit.pool"
            ),
        ),
        migrations.CreateModel(
            name="Crowd",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("query", models.TextField()),
                ("method", models.CharField(default="wise", max_length=20)),
                (
                    "size",
                    models.PositiveIntegerField(default=10, help_text="How many people were asked for."),
                ),
                (
                    "choices",
                    models.JSONField(
                        blank=True, default=dict, help_text="Senses, pins, filters and the like."
                    ),
                ),
                ("explanation", models.JSONField(blank=True, default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "pool",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="crowds", to="recruit.pool"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Post",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.BigIntegerField(help_text="Tells this post from the author's others.")),
                ("source_id", models.TextField(blank=True)),
                ("text", models.TextField()),
                ("timestamp", models.BigIntegerField(blank=True, null=True)),
                (
                    "origin",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="posts",
                        to="recruit.import",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="posts",
                        to="recruit.person",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Repeat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "origin",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="repeats",
                        to="recruit.import",
                    ),
                ),
                (
                    "post",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="repeats",
                        to="recruit.post",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("rank", models.PositiveIntegerField()),
                ("score", models.FloatField(default=0)),
                (
                    "evidence",
                    models.JSONField(
                        blank=True, default=dict, help_text="Names of `subtopics`, and best `posts`."
                    ),
                ),
                (
                    "crowd",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="seats",
                        to="recruit.crowd",
                    ),
                ),
                (
                    "person",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="seats", to="recruit.person"
                    ),
                ),
            ],
            options={
                "ordering": ["rank"],
            },
        ),
        migrations.CreateModel(
            name="StoredGraph",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("language", models.CharField(max_length=10)),
                (
                    "kind",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("wikidata", "Wikidata dump"),
                            ("skos", "SKOS vocabulary"),
                            ("table", "Table"),
                        ],
                        max_length=10,
                    ),
                ),
                ("folder", models.CharField(help_text="Under MUSTER_HOME/graphs.", max_length=50)),
                (
                    "source",
                    models.TextField(blank=True, help_text="The file to read, until it has been read."),
                ),
                ("ready", models.BooleanField(default=False)),
                ("concept_count", models.PositiveIntegerField(default=0)),
                ("notes", models.JSONField(blank=True, default=list)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "job",
                    models.OneToOneField(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                ("pools", models.ManyToManyField(blank=True, related_name="graphs", to="recruit.pool")),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="graphs",
                        to="workspaces.workspace",
                    ),
                ),
            ],
            options={
                "verbose_name": "graph",
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="Exclusion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                (
                    "reason",
                    models.CharField(
                        choices=[("opted out", "Opted Out"), ("erased", "Erased")], max_length=10
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "workspace",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exclusions",
                        to="workspaces.workspace",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("workspace", "digest"), name="one_exclusion_each")
                ],
            },
        ),
        migrations.CreateModel(
            name="LookUp",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("language", models.CharField(max_length=10)),
                ("phrase", models.TextField()),
                ("found", models.BooleanField()),
                (
                    "concepts",
                    models.JSONField(blank=True, default=list, help_text="Its senses, then their types."),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "graph",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="look_ups",
                        to="recruit.livegraph",
                    ),
                ),
            ],
            options={
                "verbose_name": "look-up",
                "constraints": [
                    models.UniqueConstraint(
                        fields=("graph", "language", "phrase"), name="one_look_up_a_phrase"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="pool",
            constraint=models.UniqueConstraint(fields=("workspace", "name"), name="one_pool_a_name"),
        ),
        migrations.AddIndex(
            model_name="person",
            index=models.Index(
                condition=models.Q(("post_count__gt", 0), ("opted_out", True), _connector="OR"),
                fields=["pool", "post_count", "opted_out"],
                name="listed_people",
            ),
        ),
        migrations.AddConstraint(
            model_name="person",
            constraint=models.UniqueConstraint(
                fields=("pool", "author_id", "source"), name="one_row_a_person"
            ),
        ),
        migrations.AddConstraint(
            model_name="livegraph",
            constraint=models.UniqueConstraint(fields=("pool", "service"), name="one_live_graph_a_service"),
        ),
        migrations.AddConstraint(
            model_name="post",
            constraint=models.UniqueConstraint(fields=("person", "digest"), name="one_row_a_post"),
        ),
        migrations.AddConstraint(
            model_name="repeat",
            constraint=models.UniqueConstraint(fields=("post", "origin"), name="one_repeat_an_import"),
        ),
        migrations.AddConstraint(
            model_name="seat",
            constraint=models.UniqueConstraint(fields=("crowd", "person"), name="one_seat_each"),
        ),
        migrations.AddConstraint(
            model_name="storedgraph",
            constraint=models.UniqueConstraint(fields=("workspace", "name"), name="one_graph_a_name"),
        ),
    ]
