package api

import (
	"context"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"gpuportal/internal/alert"
	"gpuportal/internal/allocation"
	"gpuportal/internal/errcode"
)

// AlertSettings say when a project's PI and managers are told.
type AlertSettings struct {
	Thresholds []int `json:"thresholds" doc:"Percentages of the award."`
	Shortfall  bool  `json:"shortfall" doc:"Whether they are told when the award is forecast to run out."`
	ExpiryDays int   `json:"expiry_days" doc:"How long before a period's last day they are told, or 0 for never."`
}

func alertSettingsOf(s alert.Settings) AlertSettings {
	return AlertSettings{append([]int{}, s.Thresholds...), s.Shortfall, s.ExpiryDays}
}

// read holds the numbers to the ranges that the form has.
func (s AlertSettings) read() (alert.Settings, error) {
	thresholds, err := alert.ParseThresholds(strings.Join(each(s.Thresholds, strconv.Itoa), " "))
	if err != nil {
		return alert.Settings{}, errcode.Refuse("thresholds", "%s", err)
	}
	days, err := alert.ParseExpiryDays(strconv.Itoa(s.ExpiryDays))
	if err != nil {
		return alert.Settings{}, errcode.Refuse("expiry_days", "%s", err)
	}
	return alert.Settings{Thresholds: thresholds, Shortfall: s.Shortfall, ExpiryDays: days}, nil
}

type newAlertSettings struct {
	AlertSettings
	Reason string `json:"reason"`
}

func (a stored) addAlertSettings(read, write section) {
	serve(read, huma.Operation{
		OperationID: "get-alert-settings",
		Path:        projectPath + "/alerts",
		Summary:     "Read when a project's alerts go out",
		Description: "For its PI, managers and admins.",
	}, inProject(a, a.getAlertSettings))
	serve(write, write.changing(huma.Operation{
		OperationID: "set-alert-settings",
		Path:        projectPath + "/alerts",
		Summary:     "Set when a project's alerts go out",
		Description: "For its PI and admins.",
		RequestBody: example(newAlertSettings{AlertSettings{[]int{80, 100}, true, 14}, "Fewer mails"}),
	}), inProject(a, a.setAlertSettings))
}

func (a stored) getAlertSettings(ctx context.Context, _ *OfProject, p allocation.Project) (AlertSettings, error) {
	settings, err := a.Alerts.Settings(ctx, viewer(ctx), p)
	return alertSettingsOf(settings), err
}

func (a stored) setAlertSettings(ctx context.Context, in *projectInput[newAlertSettings], p allocation.Project) (AlertSettings, error) {
	settings, err := in.Body.read()
	if err != nil {
		return AlertSettings{}, err
	}
	return alertSettingsOf(settings), a.Alerts.SetSettings(ctx, caller(ctx), p, settings, in.Body.Reason)
}
