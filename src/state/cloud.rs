//! The regions and accounts that a state's objects are in.

use std::collections::{BTreeSet, HashMap};

use super::address::{Address, Mode};
use super::model::State;
use super::object::Object;

/// The objects of one type and provider configuration are alike, so a huge state costs no more than a small one.
const READ_OF_EACH_TYPE: usize = 16;
/// Their `arn` is that of the object which they point to.
const WITH_FOREIGN_ARN: [&str; 3] = [
    "aws_cloudwatch_event_target",
    "aws_lakeformation_resource",
    "aws_sns_topic_subscription",
];
/// Their `owner_id` is the account that holds them. An image's or a snapshot's may be anyone's.
const WITH_OWN_OWNER: [&str; 6] = [
    "aws_internet_gateway",
    "aws_network_acl",
    "aws_route_table",
    "aws_security_group",
    "aws_subnet",
    "aws_vpc",
];
const CALLER: &str = "aws_caller_identity";

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Cloud {
    pub regions: BTreeSet<String>,
    /// AWS accounts, Google projects and Azure subscriptions.
    pub accounts: BTreeSet<String>,
}

impl State {
    pub fn cloud(&self) -> Cloud {
        let mut cloud = Cloud::default();
        let mut read: HashMap<(&str, &str), usize> = HashMap::new();
        for entry in self.entries.iter().filter(|one| may_tell(&one.address)) {
            let count = read
                .entry((&entry.provider, &entry.address.type_name))
                .or_default();
            *count += 1;
            if *count <= READ_OF_EACH_TYPE {
                for object in self.objects_of(entry) {
                    cloud.add(&object);
                }
            }
        }
        cloud
    }
}

/// A data source describes anybody's object, except the one that describes the caller.
fn may_tell(address: &Address) -> bool {
    let name = address.type_name.as_str();
    match address.mode {
        Mode::Data => name == CALLER,
        Mode::Managed => {
            let clouds = ["aws_", "google_", "azurerm_"];
            clouds.iter().any(|cloud| name.starts_with(cloud)) && !name.ends_with("_accepter")
        }
    }
}

impl Cloud {
    fn add(&mut self, object: &Object) {
        let (type_name, texts) = (object.address.type_name.as_str(), object.texts());
        let text = |name: &str| texts.get(name).map(String::as_str);
        let (region, account) = if type_name.starts_with("aws_") {
            in_aws(type_name, text)
        } else if type_name.starts_with("google_") {
            let of_zone = || Some(text("zone")?.rsplit_once('-')?.0);
            let region = text("region").or_else(of_zone);
            (region.map(last_part), text("project").map(last_part))
        } else {
            let below = text("id").and_then(|id| id.strip_prefix("/subscriptions/"));
            let location = text("location").filter(|location| *location != "global");
            (location, below.and_then(|path| path.split('/').next()))
        };
        self.regions.extend(region.map(str::to_owned));
        self.accounts.extend(account.map(str::to_owned));
    }
}

/// The region and the account.
fn in_aws<'a>(
    type_name: &str,
    text: impl Fn(&str) -> Option<&'a str>,
) -> (Option<&'a str>, Option<&'a str>) {
    let arn = text("arn").filter(|_| !WITH_FOREIGN_ARN.contains(&type_name));
    let of_arn = |position: usize| arn?.split(':').nth(position);
    let regions = [
        of_arn(3),
        text("availability_zone"),
        text("region").filter(|_| type_name == "aws_s3_bucket"),
    ];
    let accounts = [
        of_arn(4),
        text("owner_id").filter(|_| WITH_OWN_OWNER.contains(&type_name)),
        text("account_id").filter(|_| type_name == CALLER),
    ];
    let is_account = |id: &&str| id.len() == 12 && id.bytes().all(|byte| byte.is_ascii_digit());
    (
        regions.into_iter().flatten().find_map(aws_region),
        accounts.into_iter().flatten().find(is_account),
    )
}

/// `us-west-2` for itself, for the zone `us-west-2a` and for the local zone `us-west-2-lax-1a`.
fn aws_region(zone: &str) -> Option<&str> {
    let number = zone.find(|c: char| c.is_ascii_digit())?;
    let digits = zone[number..].bytes().take_while(u8::is_ascii_digit);
    zone[..number]
        .ends_with('-')
        .then(|| &zone[..number + digits.count()])
}

/// Google's provider stores some names as links.
fn last_part(link: &str) -> &str {
    link.rsplit('/').next().unwrap_or(link)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_a_states_own_objects_name_its_regions_and_accounts() {
        let own = [
            json!({"managed": "aws_ebs_volume", "availability_zone": "us-west-2-lax-1a", "size": 8}),
            json!({"managed": "aws_iam_role", "arn": "arn:aws:iam::111111111111:role/a"}),
            json!({"managed": "aws_vpc", "owner_id": "222222222222", "arn": ""}),
            json!({"managed": "aws_sqs_queue", "arn": "arn:aws-us-gov:sqs:us-gov-west-1:111111111111:q"}),
            json!({"data": "aws_caller_identity", "account_id": "333333333333"}),
            json!({"managed": "google_compute_disk", "project": "shop", "zone": "europe-west1-b"}),
            json!({"managed": "azurerm_managed_disk", "id": "/subscriptions/12-ab/resourceGroups/g", "location": "uksouth"}),
        ];
        let foreign = [
            json!({"data": "aws_ami", "owner_id": "999999999999", "arn": "arn:aws:ec2:sa-east-1:999999999999:image/a"}),
            json!({"managed": "aws_ami_copy", "owner_id": "999999999999"}),
            json!({"managed": "aws_iam_policy", "arn": "arn:aws:iam::aws:policy/ReadOnlyAccess"}),
            json!({"managed": "aws_iam_role_policy_attachment", "policy_arn": "arn:aws:iam::999999999999:policy/p"}),
            json!({"managed": "aws_cloudwatch_event_target", "arn": "arn:aws:events:sa-east-1:999999999999:event-bus/b"}),
            json!({"managed": "aws_config_aggregate_authorization", "account_id": "999999999999", "region": "sa-east-1"}),
        ];
        let resources = own.into_iter().chain(foreign).map(|attributes| {
            let mode = ["data", "managed"][usize::from(attributes["data"].is_null())];
            json!({"mode": mode, "type": attributes[mode], "name": "a", "instances": [{"attributes": attributes}]})
        });
        let document = json!({"version": 4, "resources": Vec::from_iter(resources)});
        let cloud = State::parse(document.to_string().as_bytes())
            .unwrap()
            .cloud();
        assert_eq!(
            Vec::from_iter(cloud.regions),
            ["europe-west1", "uksouth", "us-gov-west-1", "us-west-2"]
        );
        assert_eq!(
            Vec::from_iter(cloud.accounts),
            [
                "111111111111",
                "12-ab",
                "222222222222",
                "333333333333",
                "shop"
            ]
        );
    }
}
