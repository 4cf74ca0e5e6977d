"""Signing in to a real Django admin on loopback."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support import stored
from tests.support.services import free_port, is_listening, wait_until

PASSWORD = "c0rrect-horse"
PROJECT = """
import sys, django
from django.conf import settings
from django.core.management import call_command

apps = ("admin", "auth", "contenttypes", "sessions", "messages")
processors = ["django.template.context_processors.request"] + [
    f"django.contrib.{name}.context_processors.{name}" for name in ("auth", "messages")
]
settings.configure(
    SECRET_KEY="test", ROOT_URLCONF=__name__, ALLOWED_HOSTS=["127.0.0.1"], STATIC_URL="/static/",
    INSTALLED_APPS=[f"django.contrib.{app}" for app in apps],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.sqlite"}},
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[{
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True, "OPTIONS": {"context_processors": processors},
    }],
)
django.setup()
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.urls import path

urlpatterns = [path("admin/", admin.site.urls)]
call_command("migrate", verbosity=0)
User.objects.create_superuser("ann", password=sys.argv[2])
Group.objects.create(name="Harbour pilots")
call_command("runserver", f"127.0.0.1:{sys.argv[1]}", use_reloader=False)
"""


@pytest.fixture
def admin(tmp_path):
    port = free_port()
    command = [sys.executable, "-c", PROJECT, str(port), PASSWORD]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as server:
        wait_until(lambda: is_listening(port) or server.poll() is not None)
        yield f"http://127.0.0.1:{port}/admin/"
        server.kill()


async def test_the_admin_is_crawled_and_no_secret_is_kept(
    admin, cli, crawl, archive, tmp_path, monkeypatch, caplog
):
    caplog.set_level("DEBUG")
    monkeypatch.setenv("ADMIN_PASSWORD", PASSWORD)
    cli("sources", "add", admin, "--login", "username=ann", "--login", "password=$ADMIN_PASSWORD")
    assert (await crawl(admin, max_depth=1)).exit_code == 0
    assert "Harbour pilots" in stored.content(archive, "/admin/auth/group/")
    assert {entry["status"] for entry in stored.entries(archive)} == {"fetched", "skipped"}
    with closing(sqlite3.connect(tmp_path / "site.sqlite")) as database:
        [(session,)] = database.execute("SELECT session_key FROM django_session")
    written = stored.everything(archive) + caplog.text.encode()
    assert PASSWORD.encode() not in written and session.encode() not in written
