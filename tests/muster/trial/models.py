from django.db import models


class Sample(models.Model):
    text = models.TextField()
    amount = models.DecimalField(max_digits=14, decimal_places=4, null=True)
    at = models.DateTimeField(null=True)
    day = models.DateField(null=True)
    span = models.DurationField(null=True)
    real = models.FloatField(null=True)
    whole = models.BigIntegerField(null=True)
    flag = models.BooleanField(null=True)
    blob = models.BinaryField(null=True)
    key = models.UUIDField(null=True)
    document = models.JSONField(null=True)
    others = models.ManyToManyField("self")

    def __str__(self):
        return self.text
